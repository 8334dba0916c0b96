// Finds the quickest way from one instruction to another on which a fault stays open, by Dijkstra's algorithm.
//
// A graph of runnable paths has many copies of a block. A way is walked once for all the copies that it may be in.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "verifier/margins/wave_clock.h"

namespace wavecnt::inline verifier {

// What closes a fault, and so ends a way.
enum class ClosedBy : uint8_t {
  kWait,            // One that retires the first instruction's event.
  kWaitAndBarrier,  // ... and then a barrier, which tells the other waves.
};

struct WaySought {
  uint32_t from = kNowhere;  // kNowhere for an event that is in flight on entry.
  Event event = Event::kLoad;
  ClosedBy closed_by = ClosedBy::kWait;
  std::function<bool(uint32_t)> is_goal;
};

class WayFinder {
 public:
  // The graph and the timing must outlive it.
  WayFinder(const Program& program, const Function& graph, const Timing& timing);

  const QueueModel& queues() const { return queues_; }
  bool Contains(uint32_t instruction) const { return !CopiesOf(instruction).empty(); }

  // From the issue of `from` to that of a goal. Nothing if there is no way, or the search grows too long.
  std::optional<int64_t> Cycles(const WaySought& sought) const;
  // From the last barrier before it, or from the entry.
  std::optional<int64_t> CyclesSinceBarrier(uint32_t instruction);

 private:
  class Search;

  std::vector<uint32_t> CopiesOf(uint32_t instruction) const;

  const Program& program_;
  const Function& graph_;
  const Timing& timing_;
  QueueModel queues_;
  std::vector<uint32_t> by_address_;    // The blocks, by their first instruction.
  std::vector<int64_t> since_barrier_;  // At the start of each block, once it has been asked for.
};

}  // namespace wavecnt::inline verifier
