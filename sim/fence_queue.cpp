#include "sim/fence_queue.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace wavecnt::inline sim {

Cycle FenceQueue::WriteOutCycles(double share) const {
  // No more can be dirty than L2 holds.
  const double bytes = std::min(share * dirty_bytes_, static_cast<double>(timing_.l2_bytes) * crowd_.die_units);
  return std::llround(bytes / static_cast<double>(timing_.writeback_bytes_per_cycle));
}

// Returns the cycles that they take.
Cycle FenceQueue::TakeDirtyLines() {
  const Cycle cycles = WriteOutCycles();
  return std::exchange(dirty_bytes_, 0) == 0 ? 0 : timing_.writeback_dirty + cycles;
}

Cycle FenceQueue::Serve(uint32_t at, bool writes_back, Cycle arrives) {
  const Cycle of_others = std::llround((crowd_.At(at) - 1) * static_cast<double>(timing_.fence_rate));
  const Cycle served = std::max(arrives, free_) + of_others + (writes_back ? TakeDirtyLines() : 0);
  free_ = served + timing_.fence_rate;
  return served;
}

}  // namespace wavecnt::inline sim
