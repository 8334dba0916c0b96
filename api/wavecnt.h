// Verify, fix and simulate a buffer. Bad input gives a status whose message names its file and line.
#pragma once

#include <absl/status/statusor.h>

#include <optional>
#include <string>
#include <vector>

#include "api/file_report.h"
#include "api/input.h"
#include "api/simulate_buffer.h"
#include "verifier/fix/fix.h"

namespace wavecnt {

absl::StatusOr<FileReport> VerifyBuffer(Buffer input, const InputOptions& options, Rules rules);

struct FixReport {
  std::string bytes;  // In the input's encoding.
  EditCounts edits;
  FileReport remaining;
  std::vector<std::string> refusals;
  std::optional<std::pair<int64_t, int64_t>> cycles;  // Summed over the functions, before and after optimising.
};

// It also optimises if `rules` has any that kDefaultFixRules lacks.
absl::StatusOr<FixReport> FixBuffer(Buffer input, const InputOptions& options, Rules rules);

}  // namespace wavecnt
