// Finds the trip counts and annotations that have taken no effect in a run.
#pragma once

#include <vector>

#include "sim/paths/path.h"

namespace wavecnt::inline sim {

// Once the waves of these paths have run. In the order of the instructions.
std::vector<RunWarning> UnusedSettings(const PathContext& paths);

}  // namespace wavecnt::inline sim
