// Looks for the launch that a kernel is most likely meant for, until one fits and no fault stands, or all are tried.
#pragma once

#include "driver/trials/trial_judge.h"

namespace wavecnt::inline driver {

TrialVerdict FitLaunch(const TrialKernel& kernel, TrialRunner& runner);

// An integer that decides a branch or an address in LDS, and that does not only bound the grid.
bool IsSetting(const TrialKernel& kernel, size_t parameter, const MadeUpNumber& number);

}  // namespace wavecnt::inline driver
