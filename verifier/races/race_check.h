// lds-race and barrier-mismatch.
#pragma once

#include <optional>
#include <set>
#include <vector>

#include "verifier/check.h"
#include "verifier/lds_coverage.h"
#include "verifier/lds_leads.h"

namespace wavecnt::inline verifier {

struct RaceVerdict {
  Findings findings;
  LdsCoverage coverage;
  // Every race that there can be is among the findings, and that rests on no assumption.
  bool is_settled = false;
  std::set<uint32_t> racing = {};  // The accesses that race.
  LdsLeads leads = {};
};

RaceVerdict CheckRaces(const Check& check);

// Those that may race for any arguments. Nothing if that would rest on an assumption.
std::optional<std::set<uint32_t>> AccessesThatMayRace(const Program& program, const Function& function);

}  // namespace wavecnt::inline verifier
