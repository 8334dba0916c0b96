#include "sim/hierarchy.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "models/fences.h"

namespace wavecnt::inline sim {
namespace {

using enum MemoryLevel;

constexpr double kLargestCache = 1 << 25;

MemoryLevel After(MemoryLevel level) { return static_cast<MemoryLevel>(Index(level) + 1); }

}  // namespace

Hierarchy::Hierarchy(const Program& program, const Timing& timing, const Surroundings& surroundings,
                     Assumptions& assumptions)
    : program_(program),
      timing_(timing),
      surroundings_(surroundings),
      assumptions_(assumptions),
      l0_(static_cast<size_t>(timing.simds), Cache(timing.l0_bytes / timing.line_bytes)),
      fences_(timing, surroundings.crowd) {
  for (const auto& [level, bytes] :
       {std::pair(kL1, timing.l1_bytes), std::pair(kL2, timing.l2_bytes), std::pair(kMall, timing.mall_bytes)}) {
    const double room = std::min(static_cast<double>(bytes) * (level == kL1 ? 1 : surroundings.room), kLargestCache);
    if (LatencyOf(level) > 0) outer_[Index(level)] = Cache(static_cast<int64_t>(room) / timing.line_bytes);
  }
}

Cycle Hierarchy::LatencyOf(MemoryLevel level) const {
  return std::array{timing_.l0_latency, timing_.l1_latency, timing_.l2_latency, timing_.mall_latency,
                    timing_.dram_latency}[Index(level)];
}

// Of the bandwidth, when all units work. 0 where it is the pipe's own.
double Hierarchy::ShareOf(MemoryLevel level) const {
  return std::array{0.0, 0.0, timing_.l2_bytes_per_cycle, timing_.mall_bytes_per_cycle,
                    timing_.dram_bytes_per_cycle}[Index(level)];
}

// However few units are at work, none gets more than its link to L2 carries.
double Hierarchy::BandwidthOf(MemoryLevel level) const {
  const double share = ShareOf(level);
  return std::min(share * surroundings_.bandwidth,
                  std::max<double>(share, static_cast<double>(timing_.l2_link_bytes_per_cycle)));
}

MemoryLevel Hierarchy::Existing(MemoryLevel level) const {
  while (level != kDram && LatencyOf(level) == 0) level = After(level);
  return level;
}

// Coherence bits take an access past the caches that its scope does not share.
MemoryLevel Hierarchy::NearestFor(const Operation& op) {
  return op.scope == Scope::kSystem ? kMall : op.scope == Scope::kDevice || op.Has(Trait::kAtomic) ? kL2 : kL0;
}

// A load misses each level that has been emptied since it last ran.
MemoryLevel Hierarchy::LevelOf(uint32_t at, MemoryLevel asked) {
  const uint64_t seen = invalidates_ == 0 ? 0 : std::exchange(refilled_[at], invalidates_);
  MemoryLevel level = asked;
  while (level != kDram && emptied_[Index(level)] > seen) level = After(level);
  return Existing(level);
}

Cycle Hierarchy::ScalarLatency(MemoryLevel asked) const { return LatencyOf(Existing(asked)); }

// A launch's arguments are written anew for it, so they are never warm.
Cycle Hierarchy::ScalarMissLatency(const Access& access) const {
  if (surroundings_.warm_level == kDram || !access.is_placed || access.is_of_dispatch) return timing_.smem_miss;
  return std::min(timing_.smem_miss, LatencyOf(surroundings_.warm_level));
}

// Only that level's bandwidth is charged, so that what an annotation says is all that counts.
RoutedBytes Hierarchy::AtLevel(MemoryLevel level, double bytes) const {
  RoutedBytes traffic = {.latency = LatencyOf(level)};
  traffic.bytes[Index(kL0)] = traffic.bytes[Index(level)] = bytes;
  if (level > kL2) traffic.bytes[Index(kL2)] = bytes;
  return traffic;
}

// A request waits behind others on its way, the more so the fuller the busiest level has been.
Cycle Hierarchy::DramLatency() const {
  const double load = std::min(std::ranges::max(loaded_) / static_cast<double>(latest_start_ + 1), 1.0);
  return timing_.dram_idle_latency +
         std::llround(load * static_cast<double>(timing_.dram_latency - timing_.dram_idle_latency));
}

void Hierarchy::AddFresh(uint32_t at, bool is_placed, double bytes, RoutedBytes& traffic) {
  const MemoryLevel warm_level = surroundings_.warm_level;
  const Cycle farthest = warm_level == kDram ? DramLatency() : LatencyOf(warm_level);
  LineSupply supply;
  Cycle latency = 0;
  if (surroundings_.supplies != nullptr && is_placed) {
    const auto found = surroundings_.supplies->find(at);
    if (found != surroundings_.supplies->end()) supply = found->second[surroundings_.is_first_round ? 0 : 1];
    const auto saved = [&](MemoryLevel level) {
      return static_cast<double>(std::max<Cycle>(farthest - LatencyOf(level), 0));
    };
    latency = farthest - std::llround(supply.in_l2 * saved(kL2) + supply.in_mall * saved(kMall));
  } else {
    const bool is_tiled = surroundings_.is_tiled;
    const double misses =
        1 - static_cast<double>(is_tiled ? timing_.tiled_hit_percent : timing_.stream_hit_percent) / 100;
    supply = {misses, misses};
    latency = is_tiled ? timing_.tiled_latency : timing_.vmem_default_latency;
    if (warm_level != kDram) latency = std::min(latency, farthest);
  }
  if (warm_level == kL2) supply.past_l2 = 0;
  if (warm_level != kDram) supply.from_dram = 0;
  if (LevelOf(at, kL2) > kL2) {
    supply.past_l2 = 1;
    latency = std::max(latency, DramLatency());
  }
  traffic.bytes[Index(kL2)] += bytes;
  traffic.bytes[Index(kMall)] += LatencyOf(kMall) > 0 ? bytes * supply.past_l2 : 0;
  traffic.bytes[Index(kDram)] += bytes * (LatencyOf(kMall) > 0 ? supply.from_dram : supply.past_l2);
  traffic.latency = std::max(traffic.latency, latency);
}

void Hierarchy::RouteLoad(uint32_t at, const Access& access, size_t pipe, RoutedBytes& traffic) {
  const MemoryLevel nearest = NearestFor(program_.op(at));
  const auto line_bytes = static_cast<double>(timing_.line_bytes);
  double fresh = 0;
  for (const TouchedLine touched : access.pattern->lines) {
    MemoryLevel level = nearest;
    for (; level != kDram; level = After(level)) {
      Cache& cache = level == kL0 ? l0_[pipe] : outer_[Index(level)];
      if (!cache.exists()) continue;
      bool is_hit = false;
      Cache::Line& line = cache.Touch(access.LineOf(touched), is_hit);
      traffic.arrives = std::max(traffic.arrives, line.arrives);
      if (is_hit) break;
      filling_.push_back(&line);
    }
    if (level == kDram) {
      fresh += line_bytes;
      continue;
    }
    traffic.latency = std::max(traffic.latency, LatencyOf(level));
    for (MemoryLevel passed = kL2; passed <= level; passed = After(passed)) traffic.bytes[Index(passed)] += line_bytes;
  }
  if (fresh == 0) return;
  AddFresh(at, access.is_placed, fresh, traffic);
  if (surroundings_.supplies == nullptr || !access.is_placed) {
    assumptions_.Note(Guess::kVectorLevel, at);
  } else if (access.is_indexed) {
    assumptions_.Note(Guess::kLoadedIndex, at);
  }
}

// Stores go through to L2, which joins those to one line, and writes the line out once.
void Hierarchy::RouteStore(const Access& access, RoutedBytes& traffic) {
  Cache& l2 = outer_[Index(kL2)];
  for (const TouchedLine touched : access.pattern->lines) {
    traffic.bytes[Index(kL2)] += touched.bytes;
    bool is_hit = false;
    const uint64_t line = access.LineOf(touched);
    if (!l2.exists() || std::exchange(l2.Touch(line, is_hit).dirty_in, writeback_span_) != writeback_span_)
      traffic.bytes[Index(kDram)] += static_cast<double>(timing_.line_bytes);
  }
}

// A cache keeps a dirty line until it needs the room, so the first stores of a launch go no further. After the first
// round each is taken to push an older one out.
void Hierarchy::HoldStore(uint32_t at, RoutedBytes& traffic) {
  const bool is_annotated = program_.annotation(at).hit.has_value();
  const bool leaves_dirty = LeavesDirtyLines(program_.target, program_.op(at));
  double& written = traffic.bytes[Index(kDram)];
  const auto hold = [&](MemoryLevel level, int64_t share) {
    const double room = static_cast<double>(share) * surroundings_.own_room;
    if (!is_annotated && surroundings_.is_first_round && held_[Index(level)] < room)
      held_[Index(level)] += std::exchange(written, 0);
  };
  if (leaves_dirty) {
    fences_.Dirty(at, is_annotated ? traffic.bytes[Index(kL0)] : written);
    dirtied_bytes_ += written;
    hold(kL2, timing_.l2_bytes);
  }
  if (LatencyOf(kMall) == 0) return;
  traffic.bytes[Index(kMall)] = std::max(traffic.bytes[Index(kMall)], written);
  hold(kMall, timing_.mall_bytes);
  if (!is_annotated && surroundings_.warm_level != kDram) written = 0;
}

// The stores that L2 did not hold have been paid for already.
Cycle Hierarchy::FinalWriteBack() const {
  return dirtied_bytes_ == 0 ? 0 : fences_.WriteOutCycles(held_[Index(kL2)] / dirtied_bytes_);
}

RoutedBytes Hierarchy::Route(uint32_t at, const Access& access, size_t pipe, int64_t bytes) {
  const Operation& op = program_.op(at);
  const auto amount = static_cast<double>(bytes);
  const bool stores = op.events.HasAny({Event::kStore, Event::kFlatStore, Event::kAsyncStore});
  RoutedBytes traffic = {.latency = stores ? timing_.store_latency : timing_.l0_latency};
  traffic.bytes[Index(kL0)] = amount;
  if (const std::optional<MemoryLevel> hit = program_.annotation(at).hit) {
    traffic = AtLevel(LevelOf(at, *hit), amount);
  } else if (access.pattern == nullptr) {
    assumptions_.Note(Guess::kVectorAddresses, at);
    if (stores) traffic.bytes[Index(kL2)] = traffic.bytes[Index(kDram)] = amount;
    if (!stores) AddFresh(at, false, amount, traffic);
  } else if (stores) {
    RouteStore(access, traffic);
  } else {
    RouteLoad(at, access, pipe, traffic);
  }
  if (stores) HoldStore(at, traffic);
  return traffic;
}

Cycle Hierarchy::Transfer(const RoutedBytes& traffic, Cycle start, Cycle sent) {
  auto served = static_cast<double>(sent);
  latest_start_ = std::max(latest_start_, start);
  for (size_t level = 0; level < kMemoryLevelCount; ++level) {
    bytes_[level] += traffic.bytes[level];
    if (traffic.bytes[level] == 0 || level < Index(kL2)) continue;
    const double length = traffic.bytes[level] / BandwidthOf(static_cast<MemoryLevel>(level));
    busy_[level] += length;
    loaded_[level] += traffic.bytes[level] / ShareOf(static_cast<MemoryLevel>(level)) / surroundings_.bandwidth;
    free_[level] = std::max(free_[level], static_cast<double>(start)) + length;
    served = std::max(served, free_[level]);
  }
  // A line that is on its way must still go through the pipe when it comes.
  const Cycle done = std::max(static_cast<Cycle>(served) + traffic.latency, traffic.arrives + sent - start);
  for (Cache::Line* line : filling_) line->arrives = done;
  filling_.clear();
  return done;
}

void Hierarchy::Invalidate(Scope scope) {
  const Target& target = program_.target;
  // There, a workgroup's waves have one L0, and the hardware ignores an invalidate that is only for them.
  if (scope < Scope::kDevice && target.Has(Capability::kScopeBits)) return;
  const bool empties_l2 = ReachesL2(target, scope) && !target.Has(Capability::kKeepsLocalLines);
  const MemoryLevel deepest = empties_l2 ? kL2 : scope >= Scope::kDevice ? kL1 : kL0;
  std::fill_n(emptied_.begin(), Index(deepest) + 1, ++invalidates_);
  for (Cache& cache : l0_) cache.Empty();
  for (size_t level = 0; level <= Index(deepest); ++level) outer_[level].Empty();
}

Cycle Hierarchy::Maintain(uint32_t at, Cycle sent) {
  const Operation& op = program_.op(at);
  const Scope scope = FenceScope(program_.target, op);
  const bool writes_back = op.Has(Trait::kWriteback);
  const bool invalidates = op.Has(Trait::kInvalidate);
  if (invalidates) Invalidate(scope);
  if (!ReachesL2(program_.target, scope))
    return sent + (writes_back ? timing_.writeback_near : 0) + (invalidates ? timing_.invalidate_near : 0);
  assumptions_.NoteFenceCrowd(at, timing_.fence_rate > 0 ? std::llround(surroundings_.crowd.At(at)) : 1);
  if (writes_back) ++writeback_span_;
  const Cycle served = fences_.Serve(at, writes_back, sent);
  // No load or store gets into L2 or past it meanwhile.
  for (double& free : free_) free = std::max(free, static_cast<double>(served));
  return served + (writes_back ? timing_.writeback_far : 0) + (invalidates ? timing_.invalidate_far : 0);
}

}  // namespace wavecnt::inline sim
