// Which waits, nops and delays are needed as wait states or as the cure of a hazard.
#pragma once

#include <set>

#include "verifier/hazards/hazard_checks.h"

namespace wavecnt::inline verifier {

// Adds redundant-nop findings, and takes back each finding that loosens a wait which a hazard needs. Returns the needed
// waits whose findings loosened other waits too, so that those can be planned again.
std::set<uint32_t> CheckPaddingUse(const Check& check, const HazardTable& table, Findings& findings);

// A delay is a wait state too. This takes back each redundant-delay-alu finding about one that a hazard needs.
void KeepNeededDelays(const Check& check, const HazardTable& table, Findings& findings);

}  // namespace wavecnt::inline verifier
