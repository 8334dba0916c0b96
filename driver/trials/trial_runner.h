// Runs one kernel on made-up launches, within a limit on their work together.
#pragma once

#include <deque>
#include <set>
#include <vector>

#include "driver/trials/trial_kernel.h"
#include "driver/trials/trial_limits.h"

namespace wavecnt::inline driver {

// What a fault says of the launch that it happened in.
enum class Symptom : uint8_t {
  kOverrun,   // An access past the end of LDS: the launch may be too large.
  kOverlap,   // Two threads store to one place, as where one array runs into the next: it may be too large, too.
  kUnset,     // It may be too small.
  kDisorder,  // A race or a skipped barrier, which a wrong launch seldom makes by itself.
  kLaneRange,
};

struct TrialFault {
  RunFault fault;
  Symptom symptom = Symptom::kDisorder;

  bool is_misfit() const { return symptom <= Symptom::kUnset; }
};

struct LaunchTrial {
  MadeUpLaunch launch;
  std::vector<TrialFault> faults;
  bool is_finished = false;
  bool is_too_long = false;
  bool writes_outside = false;  // Of LDS. That stops it too.
  bool overruns_end = false;    // ... with an address that is not negative, which no larger shape would mend.
  int waves = 0;
  int64_t instructions = 0;
  uint32_t lds_touched = 0;          // Bytes, within the launch's LDS.
  uint32_t lds_end = 0;              // One past the highest byte.
  bool rewrites = false;             // A loop has written LDS in each of several trips.
  bool has_output = false;           // It has written global memory.
  bool passes_data = false;          // It has both written and read LDS.
  std::set<uint32_t> reading_unset;  // Whether or not the value is used.
  std::set<uint32_t> reached;        // The instructions that have touched LDS.

  bool Has(Symptom symptom) const { return std::ranges::count(faults, symptom, &TrialFault::symptom) > 0; }
  bool overflows() const { return Has(Symptom::kOverrun) || Has(Symptom::kOverlap); }
  size_t misfits() const { return static_cast<size_t>(std::ranges::count_if(faults, &TrialFault::is_misfit)); }
  bool is_conclusive() const { return is_finished || writes_outside; }
  // It has stayed in bounds, and read only what it wrote.
  bool fits() const { return is_finished && misfits() == 0; }
};

inline constexpr Rules kTrialRules = {Rule::kLdsRace,       Rule::kLdsBounds,         Rule::kUnsetLds,
                                      Rule::kUnsetRegister, Rule::kBarrierDivergence, Rule::kLaneRange};

class TrialRunner {
 public:
  TrialRunner(LoadedProgram& loaded, const TrialKernel& kernel);

  // A launch is run only once. Null if the work is spent. Throws InputError if the kernel cannot be launched.
  const LaunchTrial* Try(const MadeUpLaunch& launch);
  bool is_spent() const { return work_left_ <= 0 || endless_ >= TrialLimits::kEndless; }

 private:
  LaunchTrial RunOnce(const MadeUpLaunch& launch, LdsCensus& census);
  Symptom SymptomOf(const RunFault& fault) const;

  LoadedProgram& loaded_;
  const TrialKernel& kernel_;
  CodeWeight weight_;
  int64_t work_left_;
  int endless_ = 0;
  std::deque<std::pair<MadeUpLaunch, LaunchTrial>> done_;
};

}  // namespace wavecnt::inline driver
