// Which functions run on a kernel's behalf.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "kernel/program.h"

namespace wavecnt::inline analysis {

// For each of `roots`: itself first, then every function that it calls or jumps to, directly or not.
std::vector<std::vector<uint32_t>> CallTrees(const Program& program, const std::vector<uint32_t>& roots);

// The function with a copy of each callee's blocks at each call; nothing if it calls none. A call that recurses, that
// leads out of the program, or that would make too many copies still steps over its callee.
std::optional<Function> WithCallees(const Program& program, const Function& function);

// Of a block that ends in a call or a return: whether its edges lead where that goes.
inline bool EntersCallee(const Block& block) { return !block.successors.empty() && block.successors.front().taken; }

}  // namespace wavecnt::inline analysis
