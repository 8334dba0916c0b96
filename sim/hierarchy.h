// The caches and DRAM, as one unit sees them. It has L0 to itself, and a share of the rest: of their room, and of their
// bandwidth. What the unit has touched before is looked up. What it has not is still often a hit, since other units
// want the same lines, and a LineSupply says how often.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>

#include <array>
#include <vector>

#include "sim/accesses.h"
#include "sim/assumptions.h"
#include "sim/cache.h"
#include "sim/fence_queue.h"

namespace wavecnt::inline sim {

// Where the lines come from that an instruction is first to bring into the unit.
struct LineSupply {
  double past_l2 = 1;    // The share of them that the unit's bandwidth beyond L2 pays for,
  double from_dram = 1;  // ... and that at DRAM.
  double in_l2 = 0;      // The shares that are there already, and do not wait for DRAM.
  double in_mall = 0;
};

// By instruction, in the first round of a launch and in the later ones.
using Supplies = absl::flat_hash_map<uint32_t, std::array<LineSupply, 2>>;

using LevelBytes = std::array<double, kMemoryLevelCount>;

// What a request asks of the levels.
struct RoutedBytes {
  LevelBytes bytes = {};
  Cycle latency = 0;
  Cycle arrives = 0;  // Of the lines that are already on their way.
};

// What is known of the rest of the GPU.
struct Surroundings {
  const Supplies* supplies = nullptr;  // With none, they are guessed.
  bool is_tiled = false;  // The kernel has matrix instructions, so its workgroups are likely to share rows.
  double room = 1;        // How many times its usual share of the outer caches the unit has,
  double own_room = 1;    // ... how many of those for lines that no other unit wants,
  double bandwidth = 1;   // ... and how many times its share of the bandwidth.
  bool is_first_round = true;
  MemoryLevel warm_level = MemoryLevel::kDram;  // The nearest that has all the launch's buffers when it starts.
  Crowd crowd = {};
};

class Hierarchy {
 public:
  Hierarchy(const Program& program, const Timing& timing, const Surroundings& surroundings, Assumptions& assumptions);

  // Each of these is followed by one call of Transfer.
  RoutedBytes Route(uint32_t at, const Access& access, size_t pipe, int64_t bytes);
  // Takes the levels' bandwidth from `start` on. Returns when the request is done, if its own pipe is by `sent`.
  Cycle Transfer(const RoutedBytes& traffic, Cycle start, Cycle sent);

  // Returns when an invalidate or a write-back is done that leaves its pipe at `sent`.
  Cycle Maintain(uint32_t at, Cycle sent);
  // Of a scalar load with hit=.
  Cycle ScalarLatency(MemoryLevel asked) const;
  // Of one that misses the scalar cache.
  Cycle ScalarMissLatency(const Access& access) const;
  // How long L2 takes to write out what is dirty when the launch ends.
  Cycle FinalWriteBack() const;

  const LevelBytes& bytes() const { return bytes_; }
  // How long each level has been taken.
  const LevelBytes& busy() const { return busy_; }

 private:
  RoutedBytes AtLevel(MemoryLevel level, double bytes) const;
  void RouteLoad(uint32_t at, const Access& access, size_t pipe, RoutedBytes& traffic);
  void RouteStore(const Access& access, RoutedBytes& traffic);
  void HoldStore(uint32_t at, RoutedBytes& traffic);
  void Invalidate(Scope scope);
  Cycle DramLatency() const;
  void AddFresh(uint32_t at, bool is_placed, double bytes, RoutedBytes& traffic);
  MemoryLevel LevelOf(uint32_t at, MemoryLevel asked);
  MemoryLevel Existing(MemoryLevel level) const;
  static MemoryLevel NearestFor(const Operation& op);
  Cycle LatencyOf(MemoryLevel level) const;
  double ShareOf(MemoryLevel level) const;
  double BandwidthOf(MemoryLevel level) const;

  const Program& program_;
  const Timing& timing_;
  const Surroundings& surroundings_;
  Assumptions& assumptions_;
  std::vector<Cache> l0_;                               // Of each pipe.
  std::array<Cache, Index(MemoryLevel::kDram)> outer_;  // By level; the first is not used.
  absl::InlinedVector<Cache::Line*, 16> filling_;
  LevelBytes free_ = {};
  LevelBytes bytes_ = {};
  LevelBytes busy_ = {};
  FenceQueue fences_;
  uint64_t writeback_span_ = 1;
  LevelBytes held_ = {};    // Of stores, which L2 and the MALL have taken without writing any out.
  LevelBytes loaded_ = {};  // How long each level would have been taken, were the unit's link no limit.
  double dirtied_bytes_ = 0;
  Cycle latest_start_ = 0;
  std::array<uint64_t, kMemoryLevelCount> emptied_ = {};  // Which invalidate last emptied each level.
  uint64_t invalidates_ = 0;
  absl::flat_hash_map<uint32_t, uint64_t> refilled_;  // For each load, the invalidates that it has made good.
};

}  // namespace wavecnt::inline sim
