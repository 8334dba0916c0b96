#pragma once

#include <bit>
#include <cstddef>

#include "emulator/register_file.h"

namespace wavecnt::inline emulator {

inline LaneSet LaneBit(size_t lane) { return LaneSet{1} << lane; }
inline size_t FirstLaneOf(LaneSet lanes) { return static_cast<size_t>(std::countr_zero(lanes)); }

// From the lowest up.
template <typename Visit>
void ForEachLane(LaneSet lanes, const Visit& visit) {
  for (; lanes != 0; lanes &= lanes - 1) visit(FirstLaneOf(lanes));
}

// The same for the few loops that take most of the time. It is quicker on a whole wave, and makes more code.
template <typename Visit>
void ForEachLaneQuickly(LaneSet lanes, const Visit& visit) {
  if (lanes != UINT64_MAX && lanes != UINT32_MAX) return ForEachLane(lanes, visit);
  const size_t end = lanes == UINT32_MAX ? 32 : 64;
#pragma GCC unroll 4
  for (size_t lane = 0; lane < end; ++lane) visit(lane);
}

}  // namespace wavecnt::inline emulator
