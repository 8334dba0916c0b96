// Times a whole grid on a device, from a run of its busiest unit.
//
// That unit runs its workgroups one after another. If they are many, it runs some rounds from across the grid, and the
// last, which may be part full; the others count as those did. If even one round is long, its start stands for the
// rest.
// Where workgroups differ in length, the longest and a median one are run, and the others count by their instructions.
#pragma once

#include "sim/compute_unit.h"

namespace wavecnt::inline sim {

struct TimedLaunch {
  ComputeUnit::Outcome outcome;  // Of the part that was run.
  LaunchSummary summary;
  std::vector<std::string> assumptions = {};
};

// The options must have a device and a grid.
TimedLaunch TimeLaunch(RunContext context, Launch launch);

}  // namespace wavecnt::inline sim
