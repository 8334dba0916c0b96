// Simulates the kernels of one input.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "api/input.h"
#include "api/listing.h"
#include "sim/simulate.h"
#include "traces/kernel_report.h"

namespace wavecnt {

struct SimulateRequest {
  SimulationOptions options;
  std::optional<Buffer> model;
  std::optional<Buffer> replay;
  bool log_issues = false;
  bool with_timeline = false;
  bool with_listing = false;
};

struct SimulateReport {
  std::vector<KernelReport> kernels;
  std::vector<Listing> listings;  // One for each program, if they were asked for.
  std::string issue_log;
  std::vector<std::string> notes;
};

// With no pattern it runs the entry points, or the callable functions if there are none.
absl::StatusOr<SimulateReport> SimulateBuffer(Buffer input, const InputOptions& options, SimulateRequest request);

}  // namespace wavecnt
