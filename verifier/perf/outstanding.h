// The most that each counter can hold at a point, over all paths, and whether memory ordering may rest on any of it.
#pragma once

#include <array>
#include <cstdint>

#include "kernel/program.h"
#include "models/queues.h"

namespace wavecnt::inline verifier {

// Waits on the other counters are always left alone.
inline constexpr Counters kTunableCounters = Counters::Range(Counter::kLoad, Counter::kKm) | Counters{Counter::kAsync};

class Outstanding {
 public:
  static Outstanding OnEntry(const Function& function);

  bool CanStall(Counter counter, int limit) const { return most_[Index(counter)] > limit; }

  // Whether more than plain and direct loads may be in flight: a store, an atomic, a cache operation, a coherent
  // access.
  bool IsGuarded(Counter counter) const { return guarded_.Has(counter); }
  // Whether something may be in flight that the function has not been seen to issue.
  bool IsUnknown(Counter counter) const { return unknown_.Has(counter); }

  bool Join(const Outstanding& other);
  // Anything may be in flight on these.
  void Forget(Counters counters);
  void Wait(const Waits& waits);
  void Issue(const Instruction& instruction, const QueueModel& queues);

 private:
  std::array<uint8_t, Index(Counter::kAsync) + 1> most_ = {};
  Counters guarded_;
  Counters unknown_;
};

}  // namespace wavecnt::inline verifier
