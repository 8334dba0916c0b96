// Weighs the launches that have been tried against one another.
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

class TrialJudge {
 public:
  explicit TrialJudge(const TrialKernel& kernel) : kernel_(kernel) {}

  // Returns whether it is new, and likely enough to count. It must outlive the judge.
  bool Admit(const LaunchTrial& trial);
  // The one that suits the kernel best, or null.
  const LaunchTrial* best() const { return trials_.empty() ? nullptr : trials_.front(); }
  TrialVerdict Verdict() const;

  // Rows may be padded, so not all of it need be touched.
  bool FillsLds(const LaunchTrial& trial) const { return 4 * trial.lds_touched >= 3 * kernel_.own_lds_bytes(); }

 private:
  bool SuitsBetter(const LaunchTrial& a, const LaunchTrial& b) const;
  bool NeedsReason(const WorkgroupShape& shape) const;
  bool NearsEnd(const LaunchTrial& trial) const { return 5 * trial.lds_end >= 3 * kernel_.own_lds_bytes(); }
  bool HasMoreRoom(const LaunchTrial& other, const LaunchTrial& trial) const;
  bool RunsWithout(const LaunchTrial& other, const LaunchTrial& trial, const TrialFault& fault) const;
  bool IsShapeAsLikely(const LaunchTrial& other, const LaunchTrial& trial, const TrialFault& fault) const;
  bool Clears(const LaunchTrial& other, const LaunchTrial& trial, const TrialFault& fault) const;
  bool MayBeLaunchsFault(const LaunchTrial& trial, const TrialFault& fault) const;
  bool Counts(const LaunchTrial& trial, const TrialFault& fault) const;

  const TrialKernel& kernel_;
  std::vector<const LaunchTrial*> trials_;  // The best first.
  const LaunchTrial* first_overrun_ = nullptr;
};

}  // namespace wavecnt::inline driver
