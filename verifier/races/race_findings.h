// Says what a run has shown: one finding for each wait or barrier that is lacking.
#pragma once

#include "verifier/check.h"
#include "verifier/races/confirmation.h"

namespace wavecnt::inline verifier {

// `is_sure` says whether a race holds whatever the shape of the workgroup is.
void DescribeRaces(const Check& check, const Dispatch& dispatch, std::vector<Race> races,
                   const std::function<bool(const Race&)>& is_sure, Findings& findings);

Finding DescribeMismatch(uint32_t at, Mismatch mismatch, uint32_t signal);

}  // namespace wavecnt::inline verifier
