// Finds how much of what a unit loads is wanted by other units too, so that L2 or the MALL fetches it once for all.
//
// In a GEMM, the workgroups of a row load the same rows of A. To see that, one wave of each workgroup of the first two
// rounds is run for its addresses, with its loops cut short. Workgroups of one round are taken to keep in step.
#pragma once

#include "sim/grid.h"
#include "sim/hierarchy.h"
#include "sim/path.h"

namespace wavecnt {

struct Sharing {
  Supplies supplies;
  double units_per_line = 1;  // In L2, on average.
};

// `loads` is how many loads a whole workgroup runs.
Sharing SurveySharing(const PathContext& context, const Timing& timing, const DealtGrid& grid, double loads);

}  // namespace wavecnt
