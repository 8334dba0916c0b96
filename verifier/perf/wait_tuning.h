// redundant-wait, excessive-wait and loop-wait.
//
// A fence or a volatile access can rest on a wait that no register needs, and the text does not show which. So only two
// changes are ever proposed: dropping a threshold that its counter cannot be above, and sinking one past instructions
// that it cannot be there to order. memory_order.h says which those are.
#pragma once

#include "verifier/analyses.h"

namespace wavecnt::inline verifier {

// Also redundant-nop, since the nops that can go depend on the waits that do.
void CheckTuning(const Check& check, FunctionAnalyses& analyses, Findings& findings);

}  // namespace wavecnt::inline verifier
