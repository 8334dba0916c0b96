// What the checks for faults have to say about tuning. They heed no `ignore=` here, and owe nothing to the sinker.
#pragma once

#include <set>

#include "verifier/hazards/hazard_checks.h"

namespace wavecnt::inline verifier {

// Those that seem to lack a wait as the code stands, or that ignore a rule about waits. If that is a false alarm, the
// analysis has missed what makes them safe, which may be any wait before them.
std::set<uint32_t> InstructionsInDoubt(const Check& check);

// Makes the changes of the findings, and takes back each finding that brings a fault which was not there before.
void DropWhatBringsFaults(const Check& check, const HazardTable& table, Findings& findings);

}  // namespace wavecnt::inline verifier
