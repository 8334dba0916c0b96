// Where some lanes may be switched off, so that a write leaves a part of the old value in its register.
//
// It is a good guess and no more. Where it is wrong, those lanes of the register are taken to be unknown.
#pragma once

#include <vector>

#include "kernel/program.h"

namespace wavecnt::inline lanes {

// For each block, whether that is so at each of its instructions.
std::vector<std::vector<bool>> FindDivergence(const Program& program, const Function& function);

}  // namespace wavecnt::inline lanes
