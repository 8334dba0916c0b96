// One wave's operations in flight, as the hardware counts them. It notices a stale register by itself.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "models/queues.h"
#include "sim/listener.h"
#include "support/random.h"

namespace wavecnt::inline sim {

class CounterQueues {
 public:
  // With `worst_case`, nothing finishes until a wait forces it to. Where the order is free, `random` chooses; with
  // none, the youngest goes first.
  CounterQueues(const Program& program, const QueueModel& model, bool worst_case, Random* random);

  void StartCallerOperations();

  // These hold the wave back until the condition is met, and retire what that takes.
  void Wait(const Waits& waits, Delayed& delayed);
  void Finish(Events events, Delayed& delayed);
  void FinishBarrier(const Operation& barrier_wait, Delayed& delayed);
  void FinishOverwrittenTranslations(const Instruction& instruction, Delayed& delayed);
  void MakeRoom(const Operation& op, Events events, Delayed& delayed);

  // Retires what has finished by `now`, and then checks the instruction against the rest.
  std::optional<StaleAccess> Check(uint32_t at, Cycle now);

  // The caller may read any result as soon as the function returns.
  std::optional<StaleAccess> CheckReturn(uint32_t at) const;

  // The events of one instruction are started one after the other, after one call of this.
  void BeginInstruction() { ++serial_; }

  // Returns when it finishes: at `done`, or after the older ones that it is in order with.
  Cycle Start(uint32_t at, Event event, Cycle done);

 private:
  struct Entry {
    Cycle done;
    uint64_t serial;
    uint32_t instruction;
    Event event;
  };
  using Entries = std::vector<Entry>;

  static int Weight(const Operation& op, Event event);
  void WaitFor(Counter counter, int limit, Cause cause, Delayed& delayed);
  size_t NextToFinish(const Entries& entries);
  void Retire(Counter counter, size_t index);
  void ReleaseSources(uint64_t serial);
  void Expire(Cycle now);
  template <typename Visit>
  void ForEachHeld(const Entry& entry, const Visit& visit) const;
  std::optional<StaleAccess> FindStale(uint32_t at, const Operand& operand) const;

  const Program& program_;
  const QueueModel& model_;
  bool worst_case_;
  Random* random_;
  std::array<Entries, kCounterCount> entries_;  // Oldest first.
  Counters busy_;
  std::array<Cycle, kEventCount> last_done_ = {};
  std::array<uint16_t, kRegisterSlots> holders_ = {};
  Cycle next_done_ = 0;
  uint64_t serial_ = 0;
};

}  // namespace wavecnt::inline sim
