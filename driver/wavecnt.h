// Verify, fix and simulate a buffer. Bad input gives a status whose message names its file and line.
#pragma once

#include <absl/status/statusor.h>

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "driver/input.h"
#include "driver/simulate_buffer.h"
#include "reports/file_report.h"
#include "verifier/fix/fix.h"

namespace wavecnt {

// Told, from any thread, what share of the input has just been finished.
using ProgressListener = std::function<void(double)>;

// A result for text, or for each code object of a binary. One that cannot be read does not stop the others.
std::vector<absl::StatusOr<FileReport>> VerifyBuffer(const Buffer& input, const InputOptions& options, Rules rules,
                                                     Workers& workers, const ProgressListener& progress = {});

// A line for each function: its target, its kind, its instructions and its name.
absl::StatusOr<std::string> ListFunctions(const Buffer& input, const InputOptions& options);

struct FixReport {
  std::string bytes;  // In the input's encoding.
  EditCounts edits;
  FileReport remaining;
  std::vector<std::string> refusals;
  std::optional<std::pair<int64_t, int64_t>> cycles;  // Summed over the functions, before and after optimising.
};

// It also optimises if `rules` has any that kDefaultFixRules lacks.
absl::StatusOr<FixReport> FixBuffer(const Buffer& input, const InputOptions& options, Rules rules);

}  // namespace wavecnt
