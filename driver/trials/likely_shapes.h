// The shapes of workgroup that a kernel may be meant for, where it states none.
#pragma once

#include <vector>

#include "kernel/launch_settings.h"

namespace wavecnt::inline driver {

struct ShapeClues {
  int dimensions = 1;
  int most_threads = kMostWorkgroupThreads;
  bool is_limit_authors = false;  // A compiler's default limit says nothing of what is meant.
  int lds_bytes = 0;
};

inline int ThreadsOf(const WorkgroupShape& shape) { return shape[0] * shape[1] * shape[2]; }

// The likeliest first.
std::vector<WorkgroupShape> LikelyShapes(const ShapeClues& clues);

// Whether people choose it with no reason of the kernel's own: each side is a power of two.
bool IsUsualShape(const WorkgroupShape& shape);

}  // namespace wavecnt::inline driver
