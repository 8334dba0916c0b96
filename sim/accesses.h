// Turns the values in a wave's registers into what a memory instruction touches.
//
// An address is a uniform part and a part for each lane. Only the second must be known. A uniform part that is not,
// such as a pointer that was loaded, gets a made-up place that depends on how it was computed, so that reuse of it
// still shows.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <memory>

#include "lanes/footprints.h"
#include "lanes/runner.h"
#include "sim/patterns.h"

namespace wavecnt::inline sim {

struct Access {
  std::shared_ptr<const AccessPattern> pattern;  // Null if the addresses are not known.
  uint64_t first_line = 0;
  bool is_placed = false;                   // Its uniform part is a number, or comes from the kernel's arguments alone.
  uint64_t address = 0;                     // In memory, of the first active lane.
  std::array<uint32_t, 2> lds_starts = {};  // Of lane 0, at each of two offsets. Bits that are not known are 0.

  uint32_t LdsAddress(size_t part, size_t lane) const {
    return lds_starts[part] + pattern->lanes.of_lane[lane] - pattern->lanes.of_lane[0];
  }
  uint64_t LineOf(TouchedLine touched) const { return first_line + static_cast<uint64_t>(int64_t{touched.index}); }
};

class AccessChanges;
struct WhatIf;

class Accesses {
 public:
  Accesses(const Program& program, const Timing& timing, Runner& runner, const WhatIf* what_if = nullptr);

  // Before the instruction runs. Waves with another `space` share no vector memory with this one, and `wave_id` tells
  // their scratch apart.
  Access Of(uint32_t at, const SteppedWave& wave, uint64_t space, uint32_t wave_id);

 private:
  struct Address {
    uint64_t base = 0;
    Word lanes = {};
    bool is_placed = true;
    uint32_t limit = UINT32_MAX;  // Lanes from here on are dropped.
  };

  Access Supposed(uint32_t at, Access access);
  Access InLds(const Operation& op, const Wave& wave);
  Address AddressOf(const Operation& op, const Wave& wave);
  void AddPart(Wide part, Address& address);
  void ApplyDescriptor(const Operation& op, const Wave& wave, Address& address);
  uint64_t NameOf(Word uniform, bool& is_placed, int depth = 0);
  Word Plain(Word word) const;
  uint64_t ActiveLanes(const Wave& wave) const;
  uint64_t ShapeOf(Word flat) const { return flat.is_number() ? 0 : values_.ShapeOf(flat); }
  uint32_t FirstLane(Word flat) const { return flat.is_number() ? flat.bits : values_.LanesOfVector(flat)[0].value; }
  uint64_t LanesBelow(Word flat, uint32_t limit) const;
  bool Gather(Word flat, uint32_t needed_bits, LaneAddresses& addresses) const;

  // A step through memory moves every lane alike, so a pattern is found by the shape of its addresses.
  using Key = std::tuple<uint64_t, uint64_t, uint64_t>;

  const Program& program_;
  const Timing& timing_;
  Runner& runner_;
  WaveValues& values_;
  Footprints footprints_;
  std::shared_ptr<AccessChanges> changes_;  // Null if none are supposed.
  uint64_t era_ = 0;
  absl::flat_hash_map<Key, std::shared_ptr<const AccessPattern>> patterns_;
  absl::flat_hash_map<uint32_t, std::pair<uint64_t, bool>> names_;
};

}  // namespace wavecnt::inline sim
