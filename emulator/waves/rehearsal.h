// Runs a copy of one wave a short way on from an access to LDS, by itself, to see what it does with the value.
// It has its own registers, scratch and LDS, and writes nothing to global memory. checks/lds_roles.h asks for it.
#pragma once

#include "emulator/waves/state.h"

namespace wavecnt::inline emulator {

// `workgroup` must outlive it.
Rehearser RehearserOf(RunState& workgroup);

}  // namespace wavecnt::inline emulator
