// Writes a code object as assembly that assembles to the same code, and that can be edited: whatever depends on where
// an instruction lies is a label or an alignment.
#pragma once

#include <string>

#include "kernel/program.h"

namespace wavecnt::inline disassembly {

// `program` has been read from a binary. Throws InputError.
std::string Disassemble(const Program& program);

}  // namespace wavecnt::inline disassembly
