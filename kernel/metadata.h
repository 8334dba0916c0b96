// The parts of a code object's metadata that a simulation needs.
#pragma once

#include <vector>

#include "kernel/program.h"

namespace wavecnt {

// As much as is valid. Reading a program does not parse it, since only `simulate` asks.
std::vector<KernelMetadata> ReadKernelMetadata(const Program& program);

}  // namespace wavecnt
