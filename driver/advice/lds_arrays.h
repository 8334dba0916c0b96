// Finds the arrays in LDS that have bank conflicts, and layouts that would remove them.
//
// Assembly names no arrays. Instructions whose bytes overlap are taken to share one, and its rows to be as far apart
// as the lanes that collide. A layout is judged on all of an array's accesses, since one that mends its reads may
// break its writes.
#pragma once

#include <optional>
#include <set>
#include <vector>

#include "driver/advice/study.h"

namespace wavecnt::inline driver {

struct LayoutChoice {
  LdsLayout layout;
  double conflicts_left = 0;  // As a share of those that the array has now.
};

struct LdsArray {
  uint32_t begin = 0;
  uint32_t end = 0;
  std::set<uint32_t> instructions = {};
  Cycle conflicts = 0;
  // The best of each kind, if it removes at least half of the conflicts.
  std::optional<LayoutChoice> padded = {};
  std::optional<LayoutChoice> swizzled = {};
};

// Those with a tenth of the conflicts or more, the worst first.
std::vector<LdsArray> ConflictingArrays(const Study& study);

}  // namespace wavecnt::inline driver
