// Varies a launch that fits, to reach what it has not: the edge of the grid, longer loops, other branches.
#pragma once

#include "driver/trials/launch_fit.h"

namespace wavecnt::inline driver {

// The first variant that shows a fault; no trial if none does. `seeks_races` is false where those are ruled out.
TrialVerdict VaryLaunch(const TrialKernel& kernel, TrialRunner& runner, const LaunchTrial& fitting, bool seeks_races);

}  // namespace wavecnt::inline driver
