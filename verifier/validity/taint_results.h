// What an ALU instruction makes of bad values.
#pragma once

#include <absl/container/inlined_vector.h>

#include "verifier/validity/taint.h"
#include "verifier/validity/taint_state.h"

namespace wavecnt::inline verifier {

using Taints = absl::InlinedVector<Taint, 4>;

// Those of its results that are bad.
Taints TaintedResults(const Program& program, uint32_t at, const TaintState& before, TaintCertainty certainty);

// The taint of the operand's first bad word. It has no bits if there is none.
Taint AnyTaintOf(RegisterRange operand, uint32_t at, const TaintState& state);

// Every word of these registers is bad, because of `cause`.
void SpreadTaint(Taint cause, RegisterRange registers, Taints& results);

}  // namespace wavecnt::inline verifier
