// How much work the made-up launches of one kernel may take. It is counted in instructions of waves, so that a result
// does not depend on the machine. To meet a limit can lose a finding, and never makes one.
#pragma once

#include <cstdint>

namespace wavecnt::inline driver {

struct TrialLimits {
  // A kernel of up to this many instructions is always tried. A longer one is tried where the lanes leave a doubt.
  static constexpr int64_t kOrdinaryKernel = 2500;
  // For each wave of one launch: some trips round every loop, and a few hundred round a short one.
  static constexpr int64_t ForWave(int64_t instructions) { return 8 * instructions + 12'000; }
  // What it costs to start a wave.
  static constexpr int64_t kStartOfWave = 500;
  static constexpr int64_t kForKernel = 1'500'000;
};

}  // namespace wavecnt::inline driver
