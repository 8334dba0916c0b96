// The memory instructions that a wave has issued, and that no wait has yet forced to finish.
#pragma once

#include <array>
#include <deque>
#include <memory>
#include <vector>

#include "emulator/checks/lds_shadow.h"
#include "emulator/step.h"
#include "emulator/waves/tensor_tile.h"
#include "models/queues.h"

namespace wavecnt::inline emulator {

// What is left to do of an instruction that lands late.
struct LateWork {
  Payload payload;
  std::array<LaneWords, 2> in_lds;
  std::array<LaneSet, 2> lds_lanes = {};
  std::optional<TensorWords> tensor;  // A tensor operation has this in the place of those.
  bool has_reached_lds = false;
  bool has_landed = false;
};

struct MemoryFlight {
  const RunStep* step = nullptr;
  LaneSet lanes = 0;
  RegisterRange result;
  uint32_t first_access = 0;                                  // The number of its access to LDS, or else of the next.
  QueueSet queues = 0;                                        // That it has yet to leave.
  std::array<uint32_t, kFollowedEvents.size()> tickets = {};  // What each had counted, with this one.
  std::unique_ptr<LateWork> late;
};

class FlightQueues {
 public:
  // Told of each flight as it finishes, while it is still among `all`.
  class Listener {
   public:
    virtual void Finish(MemoryFlight& flight) = 0;

   protected:
    ~Listener() = default;
  };

  explicit FlightQueues(const QueueModel& model);

  void Clear();
  // The oldest first. Some may have finished, and are then in no queue.
  std::deque<MemoryFlight>& all() { return flights_; }
  bool HoldsAny(std::span<const uint16_t> registers) const {
    uint32_t holders = 0;
    for (const uint16_t reg : registers) holders |= holders_[reg];
    return holders != 0;
  }
  bool IsShared(RegisterRange registers) const;
  // The loosest count that forces it out of that queue.
  int Younger(const MemoryFlight& flight, size_t queue) const;
  OldestInFlight Oldest() const;

  // Every instruction that a queue counts is issued. Only one that holds a register or touches LDS is then added.
  void Issue(const RunStep& step, Listener& listener);
  MemoryFlight& Add(const RunStep& step, LaneSet lanes, QueueSet queues, uint32_t first_access);
  void Wait(const Waits& waits, Listener& listener);
  void Drain(Listener& listener);
  // The accesses to LDS that have been issued are ahead of any other wave's, though their results may not be back.
  void SettleLds(uint32_t next_access) { lds_settled_ = next_access; }

 private:
  using Limits = std::array<int, kFollowedEvents.size()>;

  bool MustLeave(size_t queue, int limit) const;
  void Retire(const Limits& limits, Listener& listener);
  void Leave(size_t queue, MemoryFlight& flight, Listener& listener);

  std::array<Queue, kFollowedEvents.size()> models_;
  std::deque<MemoryFlight> flights_;
  std::array<std::deque<MemoryFlight*>, kFollowedEvents.size()> queues_;
  std::array<uint32_t, kFollowedEvents.size()> issued_ = {};
  std::array<uint16_t, kRegisterSlots> holders_ = {};
  uint32_t lds_settled_ = 0;
};

}  // namespace wavecnt::inline emulator
