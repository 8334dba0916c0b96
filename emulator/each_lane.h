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

}  // namespace wavecnt::inline emulator
