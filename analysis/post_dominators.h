// Where the ways out of each block meet again.
#pragma once

#include <vector>

#include "kernel/program.h"

namespace wavecnt::inline analysis {

// For each block, the nearest that every path from it passes; kNowhere if they end without meeting.
std::vector<uint32_t> PostDominators(const std::vector<Block>& blocks);

}  // namespace wavecnt::inline analysis
