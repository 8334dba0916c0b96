// Follows every path of a workgroup, and some that cannot run. What it finds is for confirmation.h to show.
//
// For a proof, it takes nothing for granted, and stops at the first thing that it would have to. What it has not found
// by its end is then not there. Otherwise it only looks for suspects: in the likeliest launch, with the waves going the
// same way at each branch.
#pragma once

#include <set>

#include "verifier/lds_leads.h"
#include "verifier/races/assumptions.h"
#include "verifier/races/subject.h"

namespace wavecnt::inline verifier {

// Two instructions, the lower first.
using AccessPair = std::pair<uint32_t, uint32_t>;

struct Survey {
  AssumptionSet assumptions;
  size_t resolved = 0;            // The accesses whose bytes were known each time, in every state that leads to them.
  std::set<AccessPair> suspects;  // They race, on lanes that are known to be active.
  std::set<AccessPair> doubts;    // They would, if lanes are active that may be.
  std::set<uint32_t> mismatches;
  LdsLeads leads;
};

// It is a proof if `dispatch` is for one.
Survey SurveyPaths(const RaceSubject& subject, const Dispatch& dispatch);

}  // namespace wavecnt::inline verifier
