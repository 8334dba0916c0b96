// A proof, and a loosening of any wait or nop, rely on knowing all that each instruction reads and changes. That is
// known of a short list of forms, so anything else rules both out.
#pragma once

#include "kernel/program.h"

namespace wavecnt::inline analysis {

// The first instruction of the function whose form is not on the list, or that names a register which its wave does
// not have. Otherwise kNowhere.
uint32_t FirstUnknownForm(const Program& program, const Function& function);

}  // namespace wavecnt::inline analysis
