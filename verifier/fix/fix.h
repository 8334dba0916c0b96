// Repairs findings in a program's text, in rounds: counter waits, then hazards, then delays. Each round's text is read
// and checked afresh, so what comes out has been verified as it will be written.
#pragma once

#include <string>
#include <vector>

#include "kernel/read.h"
#include "verifier/finding.h"
#include "verifier/fix/draft.h"
#include "verifier/fix/patch.h"
#include "verifier/verify.h"

namespace wavecnt::inline verifier {

inline constexpr Rules kDefaultFixRules = kDefaultRules | Rules{Rule::kMissingDelayAlu};

struct FixOptions {
  ReadOptions read;
  std::string kernels = "*";
  Selection rules = kDefaultFixRules;
};

// Where a finding is in the repaired text.
struct NewPlace {
  uint32_t line = 0;
  uint32_t producer_line = 0;
  uint64_t address = 0;
};

struct Fixed {
  SourceFile file;
  EditCounts edits;
  std::vector<Finding> remaining;     // As findings about the input.
  std::vector<NewPlace> new_places;   // For each of those.
  std::vector<std::string> refusals;  // Why they remain, each as "path:line: reason".
};

Fixed FixWaits(const Program& input, const FixOptions& options);

// Its two steps. The first returns the findings that are left.
std::vector<Finding> Repair(Draft& draft, const FixOptions& options);
Fixed Finish(const Draft& draft, std::vector<Finding> remaining);

}  // namespace wavecnt::inline verifier
