// The memory pipes that waves share, and the caches behind them. No address is known, so a level comes from an
// annotation or a guess. Each request reserves its pipe when it issues, which fixes when it will finish.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <vector>

#include "models/timing.h"
#include "sim/alu.h"
#include "sim/assumptions.h"

namespace wavecnt {

struct MemoryTimes {
  Cycle sent = 0;  // Its sources have been read.
  Cycle done = 0;
};

class MemoryModel {
 public:
  MemoryModel(const Program& program, const Timing& timing, Assumptions& assumptions, PipeCycles& busy);

  void AwaitPipe(const Operation& op, int simd, Delayed& delayed) const;
  MemoryTimes Issue(uint32_t at, int simd, Cycle now);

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
  };

  struct Ports {
    Cycle vector = 0;
    Cycle scalar = 0;
  };

  size_t PipesOf(int simd) const { return static_cast<size_t>(simd / timing_.simds_per_memory_pipe); }
  // Where sending an LDS instruction holds up issue, two SIMDs share the port that does it.
  size_t LdsPortOf(int simd) const { return static_cast<size_t>(timing_.lds_port_rate > 0 ? simd / 2 : simd); }
  MemoryTimes Send(const Operation& op, Cycle now, Cycle source_rate, Cycle length, Channel& channel) const;
  MemoryTimes IssueLds(uint32_t at, Cycle now, Channel& channel);
  MemoryTimes IssueVector(uint32_t at, Cycle now, Channel& channel);
  MemoryTimes IssueScalar(uint32_t at, Cycle now, Pipes& pipes);
  Cycle MaintainCaches(const Operation& op);
  MemoryLevel LevelOf(uint32_t at, MemoryLevel asked);
  Cycle LatencyOf(MemoryLevel level) const;

  const Program& program_;
  const Timing& timing_;
  Assumptions& assumptions_;
  PipeCycles& busy_;
  std::vector<Pipes> pipes_;
  std::vector<Ports> ports_;
  std::vector<Cycle> lds_ports_;
  std::array<Cycle, kMemoryLevelCount> level_free_ = {};
  std::array<uint64_t, kMemoryLevelCount> emptied_ = {};  // Which invalidate last emptied each level.
  uint64_t invalidates_ = 0;
  absl::flat_hash_map<uint32_t, uint64_t> refilled_;  // For each load, the invalidates that it has made good.
  absl::flat_hash_map<uint32_t, Cycle> scalar_fills_;
};

}  // namespace wavecnt
