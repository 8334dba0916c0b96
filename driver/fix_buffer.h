// Runs fix-waits on one input.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "driver/input.h"
#include "driver/outcome.h"
#include "reports/file_report.h"
#include "verifier/fix/optimize.h"

namespace wavecnt::inline driver {

struct FixReport {
  std::string bytes;        // In the input's encoding.
  std::string disassembly;  // Of a binary, which is repaired as that text.
  EditCounts edits;
  FileReport remaining;  // These two name lines of the input.
  std::vector<std::string> refusals;
  std::vector<NewPlace> new_places;  // For each finding that remains.
  std::optional<Gain> gain;          // Of optimising.
  Exit exit = Exit::kClean;
};

// It also optimises if any rule that loosens is on.
absl::StatusOr<FixReport> FixBuffer(const Buffer& input, Options options);

}  // namespace wavecnt::inline driver
