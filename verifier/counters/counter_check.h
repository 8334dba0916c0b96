// The rules that a counter wait cures: missing-wait, memory ordering, and expert scheduling mode.
//
// At each instruction it asks one question: what is the weakest wait that retires everything in conflict with it?
#pragma once

#include <absl/container/flat_hash_map.h>

#include "verifier/check.h"

namespace wavecnt {

using WaitsByInstruction = absl::flat_hash_map<uint32_t, Waits>;

// For planning a repair.
struct PlannedWaits {
  WaitsByInstruction waits;   // Taken to stand before these instructions.
  WaitsByInstruction needed;  // Set by the check: what each of them needs by itself.
};

// With a plan, a cure retires what it would for every rule. Without one it does so only for its own, so that a
// warning never hides an error, and each finding gets a path.
void CheckCounters(const Check& check, PlannedWaits* plan, Findings& findings);

}  // namespace wavecnt
