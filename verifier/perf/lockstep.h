// Whether all the waves of a workgroup come to the same barriers, in the same order.
//
// They do if no barrier depends on a branch at which waves may part. Such a branch tests a lane mask, or a value that
// comes from a lane, from the wave's state, from memory that may change, or from code that only some waves run.
#pragma once

#include "kernel/program.h"

namespace wavecnt::inline verifier {

// False if in doubt.
bool MeetAtSameBarriers(const Program& program, const Function& function);

}  // namespace wavecnt::inline verifier
