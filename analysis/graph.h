// Builds the blocks that can be reached from an entry.
#pragma once

#include <vector>

#include "kernel/program.h"

namespace wavecnt::inline analysis {

// A subroutine is copied for each call.
std::vector<Block> BuildGraph(Program& program, uint32_t entry, bool runs_into_functions = true);

// For each block, in ascending order.
std::vector<std::vector<uint32_t>> Predecessors(const std::vector<Block>& blocks);

// Every block must be reachable from the first.
std::vector<Block> InReversePostOrder(std::vector<Block> blocks);

}  // namespace wavecnt::inline analysis
