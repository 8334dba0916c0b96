// What one use of some code can spare, another may need.
//
//   .macro STEP
//     s_waitcnt lgkmcnt(0)     one expansion can do with 3 and another with 1, so there is one finding, for 1
#pragma once

#include "verifier/check.h"

namespace wavecnt::inline verifier {

// Nothing is loosened in a subroutine that has several callers, or may have one that is out of sight. A line of a
// macro, a repeat or a file that is included twice is loosened only as far as all its expansions ask, and their
// findings become one, with all that they add.
Findings SuitedToEveryUse(const Program& program, const Selection& rules, Findings findings);

}  // namespace wavecnt::inline verifier
