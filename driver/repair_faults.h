// Repairs all that verify-waits finds: with padding, and with new barriers where those are allowed.
//
// A kernel keeps its new barriers only if they pass three checks that share nothing with their placing: the races are
// gone, nothing new is found, and the emulator's plain schedule stores what it did.
#pragma once

#include <string>
#include <vector>

#include "driver/options.h"
#include "verifier/fix/fix.h"

namespace wavecnt::inline driver {

struct RepairedFaults {
  Draft draft;
  std::vector<Finding> remaining = {};  // As findings about the draft.
  std::vector<std::string> refusals = {};
  std::vector<std::string> notes = {};
};

// The input must have been read with `is_to_run`.
RepairedFaults RepairFaults(const Draft& input, const FixOptions& fix, const Options& options);

// What FindFaults gives for the functions that are to be repaired.
std::vector<Finding> FaultsOfDraft(const Draft& draft, const FixOptions& fix);

}  // namespace wavecnt::inline driver
