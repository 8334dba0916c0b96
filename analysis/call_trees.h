// Which functions run on a kernel's behalf.
#pragma once

#include <cstdint>
#include <vector>

#include "kernel/program.h"

namespace wavecnt::inline analysis {

// For each of `roots`: itself first, then every function that it calls or jumps to, directly or not.
std::vector<std::vector<uint32_t>> CallTrees(const Program& program, const std::vector<uint32_t>& roots);

}  // namespace wavecnt::inline analysis
