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
#include "support/random.h"

namespace wavecnt::inline sim {

struct Access {
  std::shared_ptr<const AccessPattern> pattern;  // Null if the addresses are not known.
  uint64_t first_line = 0;
  bool is_placed = false;   // Its uniform part shows which other workgroups have the same lines.
  bool is_indexed = false;  // ... if values that are loaded from different addresses differ.
  bool is_scratch = false;
  bool is_unaligned = false;    // In LDS, it is of 8 bytes or more, and some lane is not at a multiple of its size.
  bool is_of_dispatch = false;  // A scalar load of the kernel's arguments, or of its packet.
  uint64_t address = 0;         // In memory, of the first active lane.
  std::array<uint32_t, 2> lds_starts = {};  // Of lane 0, at each of two offsets. Bits that are not known are 0.

  uint32_t LdsAddress(size_t part, size_t lane) const {
    return lds_starts[part] + pattern->lanes.of_lane[lane] - pattern->lanes.of_lane[0];
  }
  uint64_t LineOf(TouchedLine touched) const { return first_line + static_cast<uint64_t>(int64_t{touched.index}); }
};

Access AccessToLds(std::shared_ptr<const AccessPattern> pattern, std::array<uint32_t, 2> starts);

// Made-up places are 2^kPlaceBits bytes apart.
inline constexpr int kPlaceBits = 36;

// A number for the made-up place that is nearest to the address.
inline uint64_t PointerOf(uint64_t address) { return (address + (uint64_t{1} << (kPlaceBits - 1))) >> kPlaceBits; }

class AccessChanges;
struct WhatIf;

class Accesses {
 public:
  Accesses(const Program& program, const Function& function, const Timing& timing, Runner& runner,
           const WhatIf* what_if = nullptr);

  // Before the instruction runs. Waves with another `space` share no vector memory with this one, and those with
  // another `slot` no scratch.
  Access Of(uint32_t at, const SteppedWave& wave, uint64_t space, uint32_t slot);
  // The same for one whose addresses the emulator has given.
  Access OfRecorded(uint32_t at, Access access, uint64_t space, uint32_t slot);

 private:
  // What a uniform value is made of, besides numbers.
  enum class Origin : uint8_t {
    kPointer,  // An argument that is not known, and is only added.
    kStride,   // One that goes into other arithmetic.
    kIndex,    // A scalar load from memory that does not change.
    kOther,
  };

  struct Name {
    uint64_t place = 0;
    EnumSet<Origin> origins = {};
  };

  struct Address {
    uint64_t base = 0;
    Word lanes = {};
    EnumSet<Origin> origins = {};
    uint32_t limit = UINT32_MAX;  // Lanes from here on are dropped.
  };

  Access Supposed(uint32_t at, Access access);
  Access InLds(const Operation& op, const Wave& wave);
  Address AddressOf(const Operation& op, const Wave& wave);
  void AddPart(Wide part, Address& address);
  void ApplyDescriptor(const Operation& op, const Wave& wave, Address& address);
  Name NameOf(Word uniform, int depth = 0);
  static EnumSet<Origin> OriginsOf(const Node& node, EnumSet<Origin> of_parts);
  Word Plain(Word word) const;
  uint64_t ActiveLanes(const Wave& wave) const;
  uint64_t ShapeOf(Word flat) const { return flat.is_number() ? 0 : values_.ShapeOf(flat); }
  uint32_t FirstLane(Word flat) const { return flat.is_number() ? flat.bits : values_.LanesOfVector(flat)[0].value; }
  uint64_t LanesBelow(Word flat, uint32_t limit) const;
  bool Gather(Word flat, uint32_t needed_bits, LaneAddresses& addresses) const;

  // A step through memory moves every lane alike, so a pattern is found by the shape of its addresses.
  struct Key {
    uint64_t shape = 0;
    uint64_t active = 0;
    uint64_t kind = 0;

    bool operator==(const Key&) const = default;
  };
  struct KeyHash {
    size_t operator()(const Key& key) const { return Mix(key.shape + 3 * key.active + 5 * key.kind); }
  };

  const Program& program_;
  const Timing& timing_;
  Runner& runner_;
  WaveValues& values_;
  Footprints footprints_;
  RegisterRange scratch_buffer_;
  std::shared_ptr<AccessChanges> changes_;  // Null if none are supposed.
  uint64_t era_ = 0;
  absl::flat_hash_map<Key, std::shared_ptr<const AccessPattern>, KeyHash> patterns_;
  absl::flat_hash_map<uint32_t, Name> names_;
};

}  // namespace wavecnt::inline sim
