// The graph leads each return to its call. This checks that the wave would go there too.
//
//   v_writelane_b32 v40, s30, 0      a function that calls others keeps its return address in a lane
//   s_swappc_b64 s[30:31], s[16:17]
//   v_readlane_b32 s30, v40, 0       each word is followed back from the return, to the call that made it
#pragma once

#include <vector>

#include "kernel/program.h"

namespace wavecnt::inline verifier {

// An instruction that may send a return elsewhere, or kNowhere.
uint32_t ChangeOfReturnAddress(const Program& program, const std::vector<Block>& blocks);

}  // namespace wavecnt::inline verifier
