// Replays a rocprofv3 trace, and reports what the GPU did beside what the simulator does.
#pragma once

#include <string>

#include "driver/input.h"
#include "reports/render_simulation.h"

namespace wavecnt::inline driver {

absl::StatusOr<SimulateReport> SimulateTrace(const std::string& folder, const Options& options);

}  // namespace wavecnt::inline driver
