#include "emulator/waves/in_flight.h"

#include <algorithm>

#include "emulator/each_lane.h"

namespace wavecnt::inline emulator {
namespace {

// Bounds a queue that keeps no order, and a wave that never waits. No real wave has so many in flight.
constexpr size_t kMostFlights = 4096;

}  // namespace

FlightQueues::FlightQueues(const QueueModel& model) {
  for (size_t queue = 0; queue < kFollowedEvents.size(); ++queue) models_[queue] = model[kFollowedEvents[queue]];
}

void FlightQueues::Clear() {
  if (!flights_.empty()) holders_ = {};
  flights_.clear();
  for (std::deque<MemoryFlight*>& queue : queues_) queue.clear();
  lds_settled_ = 0;
}

bool FlightQueues::IsShared(RegisterRange registers) const {
  return std::any_of(&holders_[registers.first], &holders_[registers.first] + registers.count,
                     [](uint16_t holders) { return holders > 1; });
}

int FlightQueues::Younger(const MemoryFlight& flight, size_t queue) const {
  return models_[queue].ordered() ? static_cast<int>(issued_[queue] - flight.tickets[queue]) : 0;
}

OldestInFlight FlightQueues::Oldest() const {
  OldestInFlight oldest;
  for (size_t queue = 0; queue < oldest.size(); ++queue)
    oldest[queue] = queues_[queue].empty() ? UINT32_MAX : queues_[queue].front()->first_access;
  oldest[0] = std::max(oldest[0], lds_settled_);
  return oldest;
}

// An instruction that would overflow a counter is held until the oldest has finished.
void FlightQueues::Issue(const RunStep& step, Listener& listener) {
  ForEachLane(step.follows, [&](size_t queue) {
    ++issued_[queue];
    if (!MustLeave(queue, models_[queue].capacity)) return;
    Limits limits;
    limits.fill(Waits::kNone);
    limits[queue] = models_[queue].capacity;
    Retire(limits, listener);
  });
  if (flights_.size() < kMostFlights) return;
  Limits limits;
  for (size_t queue = 0; queue < limits.size(); ++queue)
    limits[queue] = (flights_.front().queues >> queue & 1) != 0 ? Younger(flights_.front(), queue) : Waits::kNone;
  Retire(limits, listener);
}

MemoryFlight& FlightQueues::Add(const RunStep& step, LaneSet lanes, QueueSet queues, uint32_t first_access) {
  const RegisterRange result = step.memory->result;
  MemoryFlight& flight =
      flights_.emplace_back(MemoryFlight{&step, lanes, result, first_access, queues, issued_, nullptr});
  ForEachLane(queues, [&](size_t queue) { queues_[queue].push_back(&flight); });
  for (int reg = result.first; reg < result.end(); ++reg) ++holders_[static_cast<size_t>(reg)];
  return flight;
}

bool FlightQueues::MustLeave(size_t queue, int limit) const {
  return !queues_[queue].empty() && Younger(*queues_[queue].front(), queue) >= limit;
}

void FlightQueues::Leave(size_t queue, MemoryFlight& flight, Listener& listener) {
  if (flight.queues == 1U << queue) {
    if (flight.late != nullptr) listener.Finish(flight);
    for (int reg = flight.result.first; reg < flight.result.end(); ++reg) --holders_[static_cast<size_t>(reg)];
  }
  flight.queues &= ~(1U << queue);
}

void FlightQueues::Retire(const Limits& limits, Listener& listener) {
  for (size_t queue = 0; queue < queues_.size(); ++queue) {
    std::deque<MemoryFlight*>& flights = queues_[queue];
    while (limits[queue] != Waits::kNone && MustLeave(queue, limits[queue])) {
      // Scalar loads come back in any order, and the worst is the reverse.
      const bool is_reversed = kFollowedEvents[queue] == Event::kScalarMemory;
      Leave(queue, is_reversed ? *flights.back() : *flights.front(), listener);
      is_reversed ? flights.pop_back() : flights.pop_front();
    }
  }
  while (!flights_.empty() && flights_.front().queues == 0) flights_.pop_front();
}

void FlightQueues::Wait(const Waits& waits, Listener& listener) {
  if (flights_.empty()) return;
  Limits limits;
  for (size_t queue = 0; queue < limits.size(); ++queue) limits[queue] = waits[models_[queue].counter];
  Retire(limits, listener);
}

void FlightQueues::Drain(Listener& listener) { Retire({}, listener); }

}  // namespace wavecnt::inline emulator
