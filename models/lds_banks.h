// Which lanes of an LDS instruction can conflict with one another.
//
// The LDS serves a wave in phases, each of some lanes. Within one, a bank gives one dword in a cycle:
//
//   ds_read_b32 v1, v0      lanes 0 to 31, then 32 to 63. With v0 = 8 * lane, each phase takes two cycles
#pragma once

#include <array>
#include <cstdint>

#include "models/target.h"

namespace wavecnt::inline models {

struct LdsPhases {
  uint32_t banks = 32;
  int count = 1;  // In a wave.
  std::array<uint8_t, 64> of_lane = {};
};

// For an access of this many bytes at each address.
LdsPhases LdsPhasesOf(const Target& target, int bytes, bool is_read);

}  // namespace wavecnt::inline models
