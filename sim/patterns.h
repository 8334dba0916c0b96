// What the addresses of one instruction's lanes cost, whatever is in the caches.
//
//   ds_read_b32 v1, v0                  v0 = 128 * lane: every lane is in bank 0, and each takes a cycle of its own
//   global_load_dword v1, v0, s[0:1]    v0 = 256 * lane: every lane has a cache line of its own
#pragma once

#include <absl/container/inlined_vector.h>

#include <bit>
#include <cstdint>

#include "models/lds_banks.h"
#include "models/operation.h"
#include "models/timing.h"
#include "models/word.h"
#include "sim/listener.h"

namespace wavecnt::inline sim {

struct TouchedLine {
  int32_t index = 0;  // From the line of the first active lane.
  int32_t bytes = 0;  // In whole sectors of 64, as a store sends them.
};

struct LaneAddresses {
  LaneNumbers of_lane = {};
  uint64_t active = 0;
  int bytes = 0;  // At each.
};

struct AccessPattern {
  Cycle cycles = 0;    // In LDS, those that conflicts add. In memory, those that it takes to look the lines up.
  int64_t bytes = 0;   // Of the active lanes.
  uint32_t first = 0;  // From the address of lane 0 to that of the first of them.
  absl::InlinedVector<TouchedLine, 8> lines = {};
  BankCollision collision = {};
  uint32_t step_bits = 0;    // In LDS, all that are set in the distance from the first active lane to another.
  LaneAddresses lanes = {};  // Of one access that has it. Only their distances hold for all.
};

// A line is taken to be a power of two.
inline int LineBits(const Timing& timing) {
  return std::countr_zero(std::bit_floor(static_cast<uint64_t>(timing.line_bytes)));
}

// Lanes that want the same dword share a cycle.
Cycle ConflictCycles(const LaneAddresses& addresses, const LdsPhases& phases);

// Of an LDS instruction, with each of its offsets.
AccessPattern InBanks(const LaneAddresses& addresses, const Operation& op, const Target& target);

// `base` is added to each address.
AccessPattern Coalesce(const LaneAddresses& addresses, uint32_t base, const Timing& timing);

}  // namespace wavecnt::inline sim
