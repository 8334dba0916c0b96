// The invalidates and write-backs that reach a die's L2. It serves them one at a time, whichever wave they are from,
// and a write-back lasts until all that the die has dirty is out.
//
// Only one unit is simulated. The others that run the same instruction are taken to do so at the same time, so each of
// its fences and stores stands for theirs too, and its own comes last.
#pragma once

#include <absl/container/flat_hash_map.h>

#include "models/timing.h"
#include "sim/listener.h"

namespace wavecnt::inline sim {

// The units that share the simulated one's L2, itself included.
struct Crowd {
  double die_units = 1;
  double usual = 1;                                    // How many of them run an instruction,
  absl::flat_hash_map<uint32_t, double> counted = {};  // ... if it is none of these.

  double At(uint32_t instruction) const {
    const auto found = counted.find(instruction);
    return found == counted.end() ? usual : found->second;
  }
};

class FenceQueue {
 public:
  FenceQueue(const Timing& timing, const Crowd& crowd) : timing_(timing), crowd_(crowd) {}

  // The store at `at` has written lines that were clean.
  void Dirty(uint32_t at, double bytes) { dirty_bytes_ += bytes * crowd_.At(at); }
  // Returns when the fence's own latency starts. With nothing ahead of it and nothing dirty, that is `arrives`.
  Cycle Serve(uint32_t at, bool writes_back, Cycle arrives);
  // What this share of the lines that are dirty now would take.
  Cycle WriteOutCycles(double share = 1) const;

 private:
  Cycle TakeDirtyLines();

  const Timing& timing_;
  const Crowd& crowd_;
  double dirty_bytes_ = 0;  // Of the whole die.
  Cycle free_ = 0;
};

}  // namespace wavecnt::inline sim
