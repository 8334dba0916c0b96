// Where a wave may round floats otherwise than to the nearest, which is all that the formulas do.
#pragma once

#include <vector>

#include "kernel/program.h"

namespace wavecnt::inline lanes {

// For each block, the first instruction of which that is so; kNowhere if there is none.
std::vector<uint32_t> FindOtherRounding(const Program& program, const Function& function);

}  // namespace wavecnt::inline lanes
