// The bytes of LDS that one wave touches with one instruction.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>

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

  Word BaseInM0(const Wave& wave, const Operation& op) const;
  std::optional<Footprint> OfLanes(LaneAccess access, Wide exec);
  std::optional<Measured> Measure(LaneAccess access, Wide exec);
  std::optional<Footprint> OfTensor(const Wave& wave, const Operation& op);
  uint32_t Intern(Pattern ranges, int32_t first);

  const Executor& executor_;
  WaveValues& values_;
  std::vector<Pattern> patterns_ = {{}};
  absl::flat_hash_map<Pattern, uint32_t> by_ranges_ = {{{}, 0}};
  absl::flat_hash_map<std::tuple<uint64_t, uint64_t, uint64_t, int32_t, int32_t>, std::optional<Measured>> measured_;
  absl::flat_hash_map<std::tuple<uint32_t, uint32_t, int32_t>, ByteRange> overlaps_;
};

// Whether it moves data between LDS and memory, and so keeps no order with the wave's own ds_* instructions.
inline bool IsDirect(const Operation& op) {
  return op.traits.HasAny({Trait::kLoadsToLds, Trait::kStoresFromLds}) ||
         op.events.HasAny({Event::kAsyncStore, Event::kTensor});
}

}  // namespace wavecnt::inline lanes
