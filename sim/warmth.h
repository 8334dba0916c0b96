// Finds which cache still has a launch's buffers when the same launch has just run.
//
// A cache that cannot hold them all has dropped each line by the time that the next launch comes to it. So all that
// counts is whether they fit.
#pragma once

#include <string>

#include "sim/sharing.h"

namespace wavecnt::inline sim {

struct Warmth {
  MemoryLevel level = MemoryLevel::kDram;
  double bytes = 0;  // That the launch touches.

  std::string Sentence() const;
};

// `unit_share` is how much of the timing model's unit one of the grid's is. The sharing's lines are divided by it.
Warmth FindWarmth(const PathContext& paths, const Timing& timing, const DealtGrid& grid, const Sharing& sharing,
                  double unit_share, int64_t group_waves, uint64_t most_instructions);

}  // namespace wavecnt::inline sim
