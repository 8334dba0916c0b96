// How the lanes of one access are spread over memory.
//
//   a[32 * lane]                     64 runs of 4 bytes, 128 bytes apart
//   a[lane / 16 * 1024 + lane % 16]  4 runs of 64 bytes, 4096 bytes apart
#pragma once

#include <cstdint>

#include "sim/patterns.h"

namespace wavecnt::inline sim {

struct LaneSpread {
  uint32_t bytes = 0;   // Each counted once, however many lanes want it.
  uint32_t runs = 0;    // Of bytes that follow one another.
  uint32_t stride = 0;  // From the start of a run to that of the next, if most agree on it; or else 0.
};

LaneSpread SpreadOf(const LaneAddresses& lanes);

// The same lanes with no gap between their runs, from address 0 on.
LaneAddresses WithoutGaps(LaneAddresses lanes);

}  // namespace wavecnt::inline sim
