// Repairs findings in a program's text, in rounds: counter waits, then hazards, then delays. Each round's text is read
// and checked afresh, so what comes out has been verified as it will be written.
#pragma once

#include <string>
#include <vector>

#include "kernel/read.h"
#include "verifier/finding.h"
#include "verifier/fix/patch.h"
#include "verifier/verify.h"

namespace wavecnt {

inline constexpr Rules kDefaultFixRules = kDefaultRules | Rules{Rule::kMissingDelayAlu};

struct FixOptions {
  ReadOptions read;
  std::string kernels = "*";
  Rules rules = kDefaultFixRules;
};

struct Fixed {
  Program program;  // Its main file holds the new text.
  EditCounts edits;
  std::vector<Finding> remaining;
  std::vector<std::string> refusals;  // Why they remain, each as "path:line: reason".
};

Fixed FixWaits(Program program, const FixOptions& options);

}  // namespace wavecnt
