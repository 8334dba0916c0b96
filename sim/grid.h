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
  int64_t NumberOf(GridPoint point) const { return point[0] + size[0] * (point[1] + int64_t{size[1]} * point[2]); }
  GridPoint At(int64_t number) const {
    return {static_cast<uint32_t>(number % size[0]), static_cast<uint32_t>(number / size[0] % size[1]),
            static_cast<uint32_t>(number / size[0] / size[1])};
  }
};

}  // namespace wavecnt::inline sim
