// Finds the launch that a kernel is most likely meant for, and the faults that no likely launch is free of.
//
// A kernel is right only for some shapes, arguments and data, and seldom says which. So a fault in a made-up launch may
// be the launch's. It is blamed on the kernel only if no other launch clears it: one that runs the same instruction
// without the fault, and is at least as likely to be the one that was meant.
#pragma once

#include <vector>

#include "driver/trials/trial_runner.h"

namespace wavecnt::inline driver {

struct TrialVerdict {
  const LaunchTrial* trial = nullptr;  // Null if no launch could be judged.
  std::vector<TrialFault> faults;      // Those of that launch which stand.
};

TrialVerdict FitLaunch(const TrialKernel& kernel, TrialRunner& runner);

// An integer that decides a branch or an address in LDS, and that does not only bound the grid.
bool IsSetting(const TrialKernel& kernel, size_t parameter, const MadeUpNumber& number);

}  // namespace wavecnt::inline driver
