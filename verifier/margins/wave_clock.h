// The soonest that one wave can issue each instruction of a path.
//
// It has the SIMD to itself, and every access that it waits for hits the nearest cache. Only issue slots, the matrix
// pipe, taken branches, sleeps, barriers and waits take time.
#pragma once

#include <cstdint>
#include <vector>

#include "kernel/program.h"
#include "models/timing.h"

namespace wavecnt::inline verifier {

// From the issue of `op` until that event of it has finished.
int64_t LeastLatency(const Timing& timing, const Operation& op, Event event);
int64_t UsualLatency(const Timing& timing, const Operation& op, Event event);

class WaveClock {
 public:
  WaveClock(const Timing& timing, const QueueModel& queues) : timing_(&timing), queues_(&queues) {}

  int64_t now() const { return now_; }

  // Moves on to the cycle in which `op` issues.
  void Await(const Operation& op);
  // Starts its events, and moves past it.
  void Issue(const Instruction& instruction, bool takes_usual_time = false);
  void Jump();

 private:
  struct Unfinished {
    Event event;
    int64_t done;
  };

  int64_t BeyondIssue(int64_t cycles) const;
  void Start(Event event, int64_t latency);
  void Drain(Counter counter, int limit);

  const Timing* timing_;
  const QueueModel* queues_;
  int64_t now_ = 0;
  int64_t matrix_free_ = 0;
  std::vector<Unfinished> unfinished_;  // In the order that they finish.
};

}  // namespace wavecnt::inline verifier
