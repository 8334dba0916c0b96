// Follows every path of a workgroup, and some that cannot run. What it does not find is not there, if it has reached
// every state; what it finds is for confirmation.h to show.
//
// Paths that come to a fork with the same addresses in their registers, and the same direct loads in flight, go on as
// one. So a loop is run until its ring of buffers has come round.
#pragma once

#include <map>
#include <set>

#include "verifier/races/subject.h"

namespace wavecnt::inline verifier {

// Two instructions, the lower first.
using AccessPair = std::pair<uint32_t, uint32_t>;

struct Survey {
  std::string shortfall;  // Why some states were not reached; empty if all were.
  std::vector<uint32_t> unresolved;
  uint32_t unknown_bytes = kNowhere;  // The first access of which some were.
  std::set<AccessPair> suspects;      // They race, on lanes that are known to be active.
  std::set<AccessPair> doubts;        // They would, if lanes are active that may be.
  std::set<uint32_t> mismatches;

  // For each wait on the counter of a direct load: the loosest count that would leave nothing else in flight.
  std::map<std::pair<uint32_t, Counter>, int> slack;
  // The stores that are reached with a direct load in flight, and kNowhere if the end is.
  std::set<uint32_t> exposed;

  int64_t work = 0;

  bool is_complete() const { return shortfall.empty() && unknown_bytes == kNowhere; }
};

// `trial` gives some waits other thresholds.
Survey SurveyPaths(const RaceSubject& subject, const Dispatch& dispatch, LaneSlice& slice, int64_t budget,
                   const std::map<uint32_t, Waits>& trial = {});

}  // namespace wavecnt::inline verifier
