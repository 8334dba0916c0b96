// Simulates the kernels of one input.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "driver/input.h"
#include "reports/code_view.h"
#include "reports/kernel_report.h"
#include "reports/render_simulation.h"
#include "sim/simulate.h"

namespace wavecnt {

struct SimulateRequest {
  SimulationOptions options;
  std::optional<Buffer> model;
  std::optional<Buffer> replay;
  bool log_issues = false;
  bool with_timeline = false;
  bool with_code_view = false;
};

// Makes the run record what the format shows.
void RequestFormat(std::string_view format, SimulateRequest& request);

// With no pattern it runs the entry points, or the callable functions if there are none.
absl::StatusOr<SimulateReport> SimulateBuffer(Buffer input, const InputOptions& options, SimulateRequest request);

}  // namespace wavecnt
