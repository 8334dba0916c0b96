// Writes the one code object of a binary as assembly.
#pragma once

#include <string>

#include "driver/input.h"

namespace wavecnt::inline driver {

// --mcpu and --kernel choose among several. Throws InputError.
std::string DisassembleBuffer(const Buffer& input, const Options& options);

}  // namespace wavecnt::inline driver
