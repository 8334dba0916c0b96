// The moves of waits that hold only if direct loads (LDS DMA) share no bytes of LDS with what they pass.
//
//   .L:  global_load_lds_dword ...    the next tile
//        s_waitcnt vmcnt(0)           with a leeway of 1, the sinker makes this vmcnt(1)
//        s_barrier
//        ds_read_b32 ...              the present tile
//
// Each trial tells the sinker that some bytes are apart, makes its moves in memory, and has the search for races say
// whether they are. The search decides nothing else.
#pragma once

#include "verifier/perf/sinking.h"

namespace wavecnt::inline verifier {

// For a kernel that is known to have no race. `reach` says nothing of addresses.
Moves MovesByAddresses(const Check& check, const WaitEffects& effects, const Reach& reach);

}  // namespace wavecnt::inline verifier
