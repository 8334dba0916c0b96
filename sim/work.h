// How much one workgroup of a launch does, from some of its waves, run without timing.
#pragma once

#include <absl/container/flat_hash_map.h>

#include "sim/paths/path.h"

namespace wavecnt::inline sim {

// The first and the last line that are touched behind one pointer.
struct LineSpan {
  uint64_t first = UINT64_MAX;
  uint64_t last = 0;
};

struct Work {
  double instructions = 0;
  absl::flat_hash_map<uint32_t, double> lines = {};    // By load: how many it is first to touch.
  double other_lines = 0;                              // Of stores, and of loads whose addresses are not known.
  std::vector<uint32_t> loaders = {};                  // Waves that between them run every load.
  absl::flat_hash_map<uint64_t, LineSpan> spans = {};  // By pointer.
  bool has_other_places = false;  // Some lines are in no span: they are scratch, or depend on what is not known.
  bool ends = true;
};

// Lines are counted only if the context has `accesses`.
Work CountWork(const PathContext& paths, const Timing& timing, const GridPoint& workgroup, int64_t group_waves,
               uint64_t most_instructions);

}  // namespace wavecnt::inline sim
