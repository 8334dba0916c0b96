// The waves of a trace, as the simulator replays them: their paths and their starts, and none of their other times.
#pragma once

#include <vector>

#include "sim/run_options.h"
#include "traces/rocprof.h"

namespace wavecnt::inline traces {

// A wave's id is its place in `trace.waves`. One that was not traced takes the path of the first that was.
// `instructions` is by row. With `group_waves` of 0, waves that were launched together are a workgroup.
std::vector<ReplayedWave> ReplayOf(const EngineTrace& trace, const std::vector<uint32_t>& instructions,
                                   const Program& program, size_t group_waves);

// Whether a trace has a record for it.
bool IsTraced(const Operation& op, const Target& target);

}  // namespace wavecnt::inline traces
