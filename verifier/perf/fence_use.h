// repeated-fence and wide-fence: cache invalidates and write-backs that do more than the kernel can need.
//
//   buffer_wbl2 sc1                  every wave writes back the one L2,
//   s_waitcnt vmcnt(0)
//   s_barrier
//   ...
//   s_cbranch_execz .Lend
//   global_atomic_add v0, v1, s[4:5]     and only the first publishes
//
// What a fence is for cannot be proven from the code, so these have no edit, and any doubt silences them.
#pragma once

#include "verifier/check.h"

namespace wavecnt::inline verifier {

void CheckFences(const Check& check, Findings& findings);

}  // namespace wavecnt::inline verifier
