// redundant-wait, excessive-wait and loop-wait.
//
// A fence or a volatile access can rest on a wait that no register needs, and the text does not show which. So only
// three changes are ever proposed: dropping a threshold that its counter cannot be above, sinking one past instructions
// that it cannot be there to order, and the hoisting of hoisting.h. memory_order.h says which instructions those are.
#pragma once

#include "verifier/analyses.h"

namespace wavecnt::inline verifier {

// Also redundant-nop, since the nops that can go depend on the waits that do.
void CheckTuning(const Check& check, FunctionAnalyses& analyses, Findings& findings);

}  // namespace wavecnt::inline verifier
