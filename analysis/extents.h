// What lies in the extent of each function, from its entry to the next one's, besides what its graph holds.
#pragma once

#include <cstdint>
#include <vector>

#include "kernel/program.h"

namespace wavecnt::inline analysis {

// Compilers leave padding, and a restore of the scheduling mode, after a function's last jump.
bool IsFiller(const Instruction& instruction);

// Counts the code that nothing reaches, and lists the runs of it that have a label. `reached` is by instruction.
void FindUnreachedCode(const std::vector<uint8_t>& reached, Program& program);

// Conditional text may hold a branch to any label of its function, so each of those varies too.
void SpreadVariance(Program& program);

}  // namespace wavecnt::inline analysis
