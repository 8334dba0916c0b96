// Keeps s_delay_alu right when instructions are added, and packs new delays in with the old.
#pragma once

#include <map>
#include <vector>

#include "models/delays.h"
#include "verifier/fix/patch.h"

namespace wavecnt::inline verifier {

// For each instruction whose delays change, all the halves that it is to have.
using DelayDemands = std::map<uint32_t, std::vector<DelayId>>;

// `patch` already holds the other edits.
void PlanDelays(const DelayDemands& demands, Patch& patch);

}  // namespace wavecnt::inline verifier
