// Moves waits up, out of masked blocks that each wait for the same load.
//
//   global_load_dwordx2 v[6:7], ...      a pointer
//                                        one wait here would do
//   s_cbranch_execz .L1
//   s_waitcnt vmcnt(0)
//   global_load_dword v9, v[6:7], off
//   s_waitcnt vmcnt(0)
//   global_store_dword ...
// .L1:
//   s_cbranch_execz .L2
//   s_waitcnt vmcnt(0)                   for the pointer, if the first block was skipped; but also for its store
//   global_load_dword v9, v[6:7], off
//   s_waitcnt vmcnt(0)
//
// The store is then in flight up to the block's next wait for 0, and only plain loads may lie on the way there.
#pragma once

#include "verifier/perf/wait_effects.h"

namespace wavecnt::inline verifier {

// Adds excessive-wait findings. Waits that `findings` already change are left alone, as are the `pinned`.
void HoistWaits(const Check& check, const WaitEffects& effects, const std::set<uint32_t>& pinned,
                const std::set<uint32_t>& in_doubt, Findings& findings);

}  // namespace wavecnt::inline verifier
