// The bytes of LDS that one wave touches with one instruction.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "lanes/executor.h"

namespace wavecnt::inline lanes {

struct ByteRange {
  int32_t begin = 0;
  int32_t end = 0;

  bool empty() const { return begin >= end; }
  bool operator==(const ByteRange&) const = default;
  template <typename Hash>
  friend Hash AbslHashValue(Hash hash, ByteRange range) {
    return Hash::combine(std::move(hash), range.begin, range.end);
  }
};

// A pattern is a list of ranges that count from the first byte. Most are shared by many waves and instructions.
struct Footprint {
  ByteRange hull;
  uint32_t possible = 0;          // The pattern of the lanes that may be active,
  uint32_t certain = 0;           // ... and of those that are.
  bool goes_below_start = false;  // A lane has a small negative address. The hardware drops it, so it is in no pattern.

  bool operator==(const Footprint&) const = default;
};

// Each lane touches `bytes` from its address and the offset on.
struct LaneAccess {
  Word address;
  int32_t offset = 0;
  int32_t bytes = 0;
};

class Footprints {
 public:
  using Parts = absl::InlinedVector<Footprint, 2>;

  explicit Footprints(const Executor& executor) : executor_(executor), values_(executor.values()) {}

  // One for each address that a lane has. Nothing if an address is not known on a lane that may be active.
  std::optional<Parts> Of(const Wave& wave, const Operation& op);
  // Not for a tensor operation.
  LaneAccess LanesOf(const Wave& wave, const Operation& op, size_t part) const;
  // The first run of bytes that both may touch, or that both do. Empty if there is none.
  ByteRange Overlap(const Footprint& a, const Footprint& b, bool is_certain);
  // They count from the first byte of a hull, whose end may cut them short.
  std::span<const ByteRange> RunsOf(uint32_t pattern) const { return patterns_[pattern]; }

 private:
  using Pattern = std::vector<ByteRange>;
  struct Measured {
    Footprint footprint;
    uint32_t address_bits = 0;  // Those that any lane has set.
    bool drops_lanes = false;   // Some are aimed outside LDS.
  };

  // Where each of some lanes begins, from the lowest of them.
  struct LaneStarts {
    std::array<int32_t, kMostLanes> starts = {};
    size_t count = 0;
    int32_t bytes = 0;

    bool operator==(const LaneStarts&) const = default;
  };
  using MeasureKey = std::array<uint64_t, 4>;
  // The keys are many and plain, so these are quicker than Abseil's.
  struct KeyHash {
    size_t operator()(const LaneStarts& lanes) const;
    size_t operator()(const MeasureKey& key) const { return Mix(Mix(key[0] + 3 * key[1] + 5 * key[2]) + key[3]); }
    size_t operator()(const std::pair<uint64_t, int32_t>& key) const {
      return Mix(key.first + (static_cast<uint64_t>(key.second) << 16) * 0x10001);
    }
  };

  Word BaseInM0(const Wave& wave, const Operation& op) const;
  std::optional<Footprint> OfLanes(LaneAccess access, Wide exec);
  std::optional<Measured> Measure(LaneAccess access, Wide exec);
  std::optional<Footprint> OfTensor(const Wave& wave, const Operation& op);
  uint32_t Intern(Pattern ranges, int32_t first);
  uint32_t Intern(LaneStarts& lanes, int32_t first);

  const Executor& executor_;
  WaveValues& values_;
  std::vector<Pattern> patterns_ = {{}};
  absl::flat_hash_map<Pattern, uint32_t> by_ranges_ = {{{}, 0}};
  absl::flat_hash_map<LaneStarts, uint32_t, KeyHash> by_lanes_;
  absl::flat_hash_map<MeasureKey, std::optional<Measured>, KeyHash> measured_;
  absl::flat_hash_map<std::pair<uint64_t, int32_t>, ByteRange, KeyHash> overlaps_;  // By both patterns, and the shift.
};

// Whether it moves data between LDS and memory, and so keeps no order with the wave's own ds_* instructions.
inline bool IsDirect(const Operation& op) {
  return op.traits.HasAny({Trait::kLoadsToLds, Trait::kStoresFromLds}) ||
         op.events.HasAny({Event::kAsyncStore, Event::kTensor});
}

}  // namespace wavecnt::inline lanes
