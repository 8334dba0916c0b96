// Works out where each branch, call and computed jump goes.
#pragma once

#include "kernel/program.h"

namespace wavecnt::inline analysis {

// Sets each instruction's transfer, target and is_target. A jump through a register that it cannot follow is left
// kUnknown, for BuildFunctions to recognise as a subroutine's return or a tail call.
void ResolveTransfers(Program& program);

}  // namespace wavecnt::inline analysis
