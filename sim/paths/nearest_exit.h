#pragma once

#include <optional>

#include "analysis/loops.h"

namespace wavecnt::inline sim {

// Whether taking the branch is the shorter way out of the loop, in instructions. Nothing if neither way leads out.
// Each step that follows this comes nearer to an exit, so a wave that does so at every branch leaves.
std::optional<bool> IsExitNearerIfTaken(const Program& program, const Loops& loops, uint32_t loop, uint32_t branch);

}  // namespace wavecnt::inline sim
