// How much work the made-up launches of one kernel may take. It is counted in plain instructions of waves, so that a
// result does not depend on the machine. To meet a limit can lose a finding, and never makes one.
#pragma once

#include <cstdint>

#include "emulator/run_kernel.h"

namespace wavecnt::inline driver {

// What it takes to run each of a kernel's instructions once.
struct CodeWeight {
  CodeWeight(const Program& program, const Function& code);

  int64_t instructions = 0;
  int64_t work = 0;  // A matrix instruction counts as many.
};

// A launch that is stuck is stopped early. It counts in full all the same, since the next would most likely be stuck
// too.
int64_t InstructionsCharged(const RunRequest& request, const RunOutcome& outcome);

struct TrialLimits {
  // A kernel up to this weight is always tried. A heavier one is tried where the search for races leaves a doubt.
  static constexpr int64_t kOrdinaryKernel = 3000;
  // For each wave of one launch: some trips round every loop, and a few hundred round a short one.
  static constexpr int64_t InstructionsOfWave(const CodeWeight& weight) { return 8 * weight.instructions + 18'000; }
  // A wave that runs more instructions than this has been round its loops.
  static constexpr int64_t kShortWave = 3000;
  static constexpr int64_t kStartOfWave = 500;
  // A heavy matrix kernel is tuned for one shape, and the search for races has seen most of what a run would. Indices
  // that do not fit after a few tries seldom will.
  static constexpr int64_t ForKernel(const CodeWeight& weight, bool follows_indices) {
    const bool is_heavy = weight.work > kOrdinaryKernel && weight.work > 2 * weight.instructions;
    return is_heavy || follows_indices ? 100'000 : 1'500'000;
  }
  // The same two for hand-offs through global memory, where a launch that does not fit mostly spins.
  static constexpr int64_t InstructionsOfHandOff(const CodeWeight& weight) { return 8 * weight.instructions + 4000; }
  static constexpr int64_t ForHandOffs(bool may_hand_off) { return may_hand_off ? 400'000 : 60'000; }
  // Launches in a row that do not end. Such a kernel waits for something that no launch gives it.
  static constexpr int kEndless = 5;
};

}  // namespace wavecnt::inline driver
