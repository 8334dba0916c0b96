// Finds how much of what a unit loads is wanted by other units too, so that L2 or the MALL fetches it once for all.
//
// In a GEMM, the workgroups of a row load the same rows of A. To see that, a wave or two of each workgroup of the first
// few rounds is run for its addresses, with its loops cut short. Workgroups of one round are taken to keep in step.
#pragma once

#include "sim/grid.h"
#include "sim/hierarchy.h"
#include "sim/paths/path.h"
#include "sim/work.h"

namespace wavecnt::inline sim {

struct Sharing {
  Supplies supplies;
  double units_per_line = 1;  // In L2, on average.
  double launch_lines = 0;    // All that the launch touches,
  double die_lines = 0;       // ... and the same with a copy for each die that does.
};

// The work's lines are for each unit of the timing model.
Sharing FindSharing(const PathContext& context, const Timing& timing, const DealtGrid& grid, const Work& work);

}  // namespace wavecnt::inline sim
