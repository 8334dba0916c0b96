// How the result of a ds_append or ds_consume is used, for the errata of its lower half.
#pragma once

#include "kernel/program.h"
#include "models/errata.h"

namespace wavecnt::inline verifier {

// kNone too where the instruction does not run as two halves, or no other wave can come between them.
LowerHalfUse UseOfLowerHalf(const Program& program, const Function& function, const Block& block, uint32_t at);

}  // namespace wavecnt::inline verifier
