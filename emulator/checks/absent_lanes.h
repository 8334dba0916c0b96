// lane-range in a run: a shuffle that was written for a wave of twice the size.
#pragma once

#include "emulator/checks/twins.h"

namespace wavecnt::inline emulator {

// Puts what a ds_permute or ds_bpermute has moved in doubt, if each active lane names one in the half that is not
// there. Fewer may be a rotation. It is for a launch's first wave only, since in the others a thread's id wraps on
// purpose.
void DoubtAbsentLanes(const RunStep& step, const RegisterFile& registers, const Payload& moved, PayloadTwins& twins,
                      WorkgroupFaults& faults);

}  // namespace wavecnt::inline emulator
