// How a grid's workgroups are dealt out. They go to the units in turn, x first, and neighbouring units are on different
// dies. A round is as many as the device holds at once.
#pragma once

#include <algorithm>
#include <cstdint>

#include "kernel/launch_settings.h"

namespace wavecnt::inline sim {

struct DealtGrid {
  GridPoint size = {1, 1, 1};
  int64_t units = 1;
  int64_t dies = 1;
  int64_t resident = 1;  // Workgroups on each unit.

  int64_t workgroups() const { return int64_t{size[0]} * size[1] * size[2]; }
  int64_t per_round() const { return units * resident; }
  int64_t NumberOf(GridPoint point) const { return static_cast<int64_t>(NumberInGrid(size, point)); }
  GridPoint At(int64_t number) const { return PlaceInGrid(size, static_cast<uint64_t>(number)); }
};

}  // namespace wavecnt::inline sim
