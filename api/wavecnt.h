// Verify, fix and simulate a buffer. Bad input gives a status whose message names its file and line.
#pragma once

#include <absl/status/statusor.h>

#include <optional>
#include <string>
#include <vector>

#include "api/file_report.h"
#include "kernel/read.h"
#include "sim/simulate.h"
#include "traces/kernel_report.h"
#include "verifier/fix/fix.h"

namespace wavecnt {

struct Buffer {
  std::string path;  // For messages, and for finding includes.
  std::string bytes;
};

// "-" is standard input.
absl::StatusOr<Buffer> LoadBuffer(const std::string& path);

struct InputOptions {
  ReadOptions read;
  std::optional<std::string> kernels;  // A shell pattern.
};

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

struct SimulateRequest {
  SimulationOptions options;
  std::optional<Buffer> model;
  std::optional<Buffer> replay;
  bool log_issues = false;
};

struct SimulateReport {
  std::vector<KernelReport> kernels;
  std::string issue_log;
  std::vector<std::string> notes;
};

// With no pattern it runs the entry points, or the callable functions if there are none.
absl::StatusOr<SimulateReport> SimulateBuffer(Buffer input, const InputOptions& options, SimulateRequest request);

}  // namespace wavecnt
