// The rules that a counter wait cures: missing-wait, memory ordering, and expert scheduling mode.
//
// At each instruction it asks one question: what is the weakest wait that retires everything in conflict with it?
#pragma once

#include <absl/container/flat_hash_map.h>

#include "verifier/check.h"

namespace wavecnt::inline verifier {

// A cure retires what it would for its own rule only, so that a warning never hides an error.
void CheckCounters(const Check& check, Findings& findings);

// Asks, at one instruction, what a later one would need if nothing between them waited.
struct Probe {
  uint32_t consumer = 0;
  Waits needed = {};
};
using Probes = absl::flat_hash_map<uint32_t, Probe>;

// For planning a repair: a cure retires what it would for every rule, and the probes are answered.
void CheckCountersForPlan(const Check& check, Probes& probes, Findings& findings);

}  // namespace wavecnt::inline verifier
