// How messages and reports name the parts of a program.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "kernel/program.h"

namespace wavecnt::inline kernel {

// A C++ name as its author wrote it; any other name as it is.
std::string Demangled(const std::string& name);
// `glob` is a shell pattern, matched against each name as it is written and as it is demangled.
bool FunctionMatches(const std::string& name, const std::string& glob);
std::vector<uint32_t> FunctionsMatching(const Program& program, const std::string& glob);

// "line 12" or "line 12 of macros.inc", or in a binary "0x1a4".
std::string PlaceName(const Program& program, uint32_t instruction);
// The name that a branch to it would use, or else its place.
std::string JumpName(const Program& program, uint32_t instruction);
// Whether the input has no mnemonic for it.
bool IsDecoded(const Program& program, uint32_t instruction);
// The statement as it is written, or else its disassembly.
std::string TextOf(const Program& program, uint32_t instruction);
// The statement with a macro's or a repeat's arguments put in. Empty if it has none.
std::string SubstitutedTextOf(const Program& program, uint32_t instruction);
// What it was compiled from, by .loc or by a binary's debug information.
std::optional<Origin> OriginOf(const Program& program, uint32_t instruction);

}  // namespace wavecnt::inline kernel
