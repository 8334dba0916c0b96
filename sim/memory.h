// The memory pipes that waves share. Each request reserves its pipe when it issues, which fixes when it will finish.
//
// Only so many bytes can be on their way from L2. When that is reached the vector pipe stops, its queue fills, and then
// loads and stores no longer issue.
#pragma once

#include <deque>
#include <vector>

#include "models/timing.h"
#include "sim/alu.h"
#include "sim/assumptions.h"
#include "sim/hierarchy.h"

namespace wavecnt::inline sim {

struct MemoryTimes {
  Cycle sent = 0;  // Its sources have been read.
  Cycle done = 0;
  Cycle conflict_cycles = 0;
  BankCollision collision = {};
  Cycle wave_free = 0;  // When the wave can issue again, if sending the sources holds it.
};

// Where a wave is.
struct Seat {
  int simd = 0;
  int lds_simd = 0;  // One that is next to its workgroup's LDS.
};

class MemoryModel {
 public:
  MemoryModel(const Program& program, const Timing& timing, const Surroundings& surroundings, Assumptions& assumptions,
              PipeCycles& busy);

  void AwaitPipe(const Operation& op, Seat seat, Delayed& delayed) const;
  MemoryTimes Issue(uint32_t at, const Access& access, Seat seat, Cycle now);

  const Hierarchy& hierarchy() const { return hierarchy_; }
  int64_t lds_bytes() const { return lds_bytes_; }

 private:
  // A port for each SIMD feeds one queue, which a pipe drains in order.
  struct Channel {
    Cycle free = 0;
    Cycle bus_free = 0;
    History<Cycle> starts;
  };

  struct Pipes {
    Channel lds;
    Channel vector;
    Cycle scalar_free = 0;
    Cycle last_return = 0;
    Cycle stores_done = 0;
    std::deque<std::pair<Cycle, int64_t>> in_flight;  // When each request ends, and its bytes.
    int64_t bytes_in_flight = 0;
  };

  struct Ports {
    Cycle vector = 0;
    Cycle scalar = 0;
  };

  size_t PipesOf(int simd) const { return static_cast<size_t>(simd / timing_.simds_per_memory_pipe); }
  // Where sending an LDS instruction holds up issue, two SIMDs share the port that does it.
  size_t LdsPortOf(int simd) const { return static_cast<size_t>(timing_.lds_port_rate > 0 ? simd / 2 : simd); }
  MemoryTimes Send(const Operation& op, Cycle now, Cycle source_rate, Cycle length, Channel& channel) const;
  MemoryTimes IssueLds(uint32_t at, const Access& access, Cycle now, Seat seat);
  MemoryTimes IssueVector(uint32_t at, const Access& access, Cycle now, size_t pipe);
  MemoryTimes IssueScalar(uint32_t at, const Access& access, Cycle now, Pipes& pipes);
  void MakeRoom(int64_t bytes, Cycle now, Pipes& pipes) const;

  const Program& program_;
  const Timing& timing_;
  Assumptions& assumptions_;
  PipeCycles& busy_;
  std::vector<Pipes> pipes_;
  std::vector<Ports> ports_;
  std::vector<Cycle> lds_ports_;
  std::vector<Cycle> lds_returns_;
  std::vector<History<Cycle>> lds_queues_;
  Hierarchy hierarchy_;
  Cache scalar_cache_;
  int64_t lds_bytes_ = 0;
};

}  // namespace wavecnt::inline sim
