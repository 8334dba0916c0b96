// Follows the addresses that jumps take along each path by itself, where a join would mix them up.
//
//         s_getpc_b64 s[4:5]          each stage of a loop notes where it is,
//         s_cbranch_scc1 .Lshared
//         ...
//   .Lshared:                         this code gets a copy for each of them,
//         s_setpc_b64 s[4:5]          and so each copy goes back to its own stage
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "analysis/jump_targets.h"

namespace wavecnt::inline analysis {

struct AddressPaths {
  // A copy of each block for each set of numbers that those addresses are being made from.
  std::vector<Block> blocks;
  std::map<uint32_t, JumpAddresses> jumps;
  size_t instructions = 0;
};

// For these jumps. It goes only along the edges that `blocks` has. Nothing if that takes too many copies.
std::optional<AddressPaths> FollowAddressPaths(const Program& program, const std::vector<Block>& blocks,
                                               const std::set<uint32_t>& jumps, bool trust_unknown_calls = false);

// The graph in which a jump with several targets goes only to the one that its path has chosen.
std::vector<Block> SplitByJumpTargets(const Program& program, std::vector<Block> blocks);

}  // namespace wavecnt::inline analysis
