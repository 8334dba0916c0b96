// Counts how many units of a die come to each fence and store of a launch. A kernel may leave a fence to a few of its
// workgroups, by their ids.
//
// A workgroup of each unit of one die is run without timing, with its loops cut short. That is done in the first round,
// the middle one and the last, and the largest count stands for all rounds.
#pragma once

#include "sim/fence_queue.h"
#include "sim/grid.h"
#include "sim/paths/path.h"

namespace wavecnt::inline sim {

// Fills in all but `die_units`.
void CountCrowd(const PathContext& paths, const DealtGrid& grid, int64_t group_waves, Crowd& crowd);

}  // namespace wavecnt::inline sim
