// Which waits and nops are needed as wait states or as the cure of a hazard.
#pragma once

#include "verifier/hazards/hazard_checks.h"

namespace wavecnt {

// Adds redundant-nop findings, and takes back each finding from `first` on that loosens a wait which a hazard needs.
void CheckPaddingUse(const Check& check, const HazardTable& table, size_t first, Findings& findings);

}  // namespace wavecnt
