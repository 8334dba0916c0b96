// Which waits and nops are needed as wait states or as the cure of a hazard.
#pragma once

#include "verifier/hazards/hazard_checks.h"

namespace wavecnt {

// Adds redundant-nop findings, and takes back each redundant-wait finding from `first` on whose wait a hazard needs.
void CheckPaddingUse(const Check& check, const HazardTable& table, size_t first, Findings& findings);

}  // namespace wavecnt
