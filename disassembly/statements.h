// The text of each instruction, such that it assembles to the bytes that it came from.
#pragma once

#include <string>
#include <vector>

#include "disassembly/operands.h"
#include "kernel/binary/reassembly.h"

namespace wavecnt::inline disassembly {

// One that no mnemonic would give again is written as words. Throws StatementError if that one holds an address.
std::vector<std::string> SpellInstructions(const Code& code, const std::map<uint32_t, SymbolicOperand>& operands,
                                           const AssemblerSettings& settings);

// As one directive. Words, if their number allows.
std::string SpellBytes(std::string_view bytes);

}  // namespace wavecnt::inline disassembly
