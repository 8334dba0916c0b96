// barrier-mismatch from the text alone: each signal of a split barrier has one wait, on every path.
#pragma once

#include "verifier/check.h"

namespace wavecnt::inline verifier {

// Its findings are warnings, since it knows too little of values to be sure that a path can run.
void CheckBarrierPairs(const Check& check, Findings& findings);

}  // namespace wavecnt::inline verifier
