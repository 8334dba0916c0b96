// Which way each wave of a workgroup takes the branches that test its number, or its EXEC.
//
//   v_lshrrev_b32 v1, 6, v0
//   v_readfirstlane_b32 s7, v1      0 or 1, if a workgroup has at most 128 threads
//   s_cmp_eq_u32 s7, 0
//   s_cbranch_scc1 .La              so whichever wave falls through here has s7 == 1
//
// Only a wave's first lane is followed, since that one is active at the start of every wave. It rests on the size that
// the metadata or the user states, and never on a guess.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "kernel/program.h"

namespace wavecnt::inline analysis {

// Waves that no branch tells apart are of one kind. These are the kinds, a bit for each, that may fall through a
// block's branch, and those that may take it.
using WaveWays = std::array<uint64_t, 2>;

// For each block, if some wave cannot go both ways. Empty if nothing is known.
std::vector<std::optional<WaveWays>> FindWaveWays(const Program& program, const Function& function);

// For each block, whether one wave of several is alone in coming to it, as within `if (threadIdx.x == 0)`. That is
// likely and not proven: it goes by each wave's first lane, and takes a workgroup of no stated shape to be one row.
std::vector<bool> FindLoneWaveBlocks(const Program& program, const Function& function);

}  // namespace wavecnt::inline analysis
