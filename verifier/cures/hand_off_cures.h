// Puts in the links that a hand-off through global memory lacks.
#pragma once

#include "analysis/missing_links.h"
#include "verifier/finding.h"

namespace wavecnt::inline verifier {

// Gives a `global-race` or a `stale-poll` its `edits` if waits alone cure it, and else its `fences`. Nothing can be
// added between accesses that nothing orders.
void CureHandOff(const Program& program, const Function& kernel, const MissingLinks& links, Finding& finding);

}  // namespace wavecnt::inline verifier
