// redundant-wait, excessive-wait and loop-wait.
//
// A fence or a volatile access can rest on a wait that no register needs, and the text does not show which. So only
// two changes are ever proposed: dropping a threshold that its counter cannot be above, and sinking one through the ALU
// instructions after it, in steps. Either way, all that it retired is retired before the next instruction of any other
// kind.
#pragma once

#include "verifier/check.h"

namespace wavecnt {

void CheckWaitTuning(const Check& check, Findings& findings);

}  // namespace wavecnt
