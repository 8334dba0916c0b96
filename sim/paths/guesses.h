// Chooses the way at branches that no value decides, so that a run with no arguments reaches the loops that do the
// work.
//
//   s_cmp_gt_i32 s4, 0        s4 is K, which is not given
//   s_cbranch_scc1 .Lloop     taken: the heavier loops lie that way
//
// A guess may also decide a later branch, through a flag. So a scout runs ahead, and if it misses the heaviest loop, or
// one with a trip count, each guess that it made is tried the other way.
#pragma once

#include "sim/paths/path.h"

namespace wavecnt::inline sim {

// For `Inputs::guessed_ways`.
absl::flat_hash_map<uint32_t, bool> GuessBranches(PathContext context);

}  // namespace wavecnt::inline sim
