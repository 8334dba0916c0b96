// How much one workgroup of a launch does, from some of its waves, run without timing.
#pragma once

#include <absl/container/flat_hash_map.h>

#include "sim/path.h"

namespace wavecnt::inline sim {

struct Work {
  double instructions = 0;
  absl::flat_hash_map<uint32_t, double> lines = {};  // By load: how many it is first to touch.
  std::vector<uint32_t> loaders = {};                // Waves that between them run every load.
  bool ends = true;
};

// Lines are counted only if the context has `accesses`.
Work CountWork(const PathContext& paths, const GridPoint& workgroup, int64_t group_waves, uint64_t most_instructions);

}  // namespace wavecnt::inline sim
