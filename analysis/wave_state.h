// Follows the wave state that changes what instructions mean: s_set_vgpr_msb, register indexing, expert scheduling
// and multi-group replay.
#pragma once

#include "kernel/program.h"

namespace wavecnt::inline analysis {

// Gives each instruction its mode and its real register numbers. Where paths disagree on them, it adds a gap.
void ApplyWaveState(Program& program);

}  // namespace wavecnt::inline analysis
