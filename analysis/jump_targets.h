// Follows addresses that are made far from the jump that uses them: one of several routines, picked early and called
// late, or a long branch with an arm for each direction.
#pragma once

#include <map>
#include <vector>

#include "kernel/program.h"

namespace wavecnt {

// For each jump or call with an open target, all the addresses that its register may hold.
// One that may hold anything else is left out.
std::map<uint32_t, std::vector<uint64_t>> FindJumpAddresses(const Program& program);

}  // namespace wavecnt
