// Code may have users that are in no function's graph, and nothing is known of what they need.
//
//   sub:
//     s_waitcnt vmcnt(0)     idle for the one caller that is seen
//     ...
//     .quad sub              but a call through this table may have a load in flight
#pragma once

#include <cstdint>
#include <vector>

#include "kernel/program.h"

namespace wavecnt::inline verifier {

// For each instruction, whether it can be reached from a label that is global, or that data or skipped text names; from
// where an unknown jump, call or return may land; or from a kernel's entry, if that is called; or in a mode that
// another function has set. `users` counts the blocks that hold each instruction.
std::vector<bool> ReachedByUnseenUsers(const Program& program, const std::vector<uint32_t>& users);

}  // namespace wavecnt::inline verifier
