// A simulation's report in each of its formats.
#pragma once

#include <absl/status/statusor.h>

#include <string>
#include <string_view>
#include <vector>

#include "api/simulate_buffer.h"
#include "traces/comparison.h"

namespace wavecnt {

struct SimulationStyle {
  std::string format = "text";  // Or "json", "html" or "perfetto".
  bool all_lines = false;       // These two are for text.
  bool colour = false;
};

// Makes the run record what the format shows. Call it before SimulateBuffer.
void RequestFormat(std::string_view format, SimulateRequest& request);

// It fails if the format is unknown, or if the run did not record what it shows.
absl::StatusOr<std::string> RenderSimulation(const SimulateReport& report, const std::vector<Comparison>& comparisons,
                                             const SimulationStyle& style);

}  // namespace wavecnt
