// Simulates whatever a path names: a file, Triton's cache, or a folder of rocprofv3.
#pragma once

#include "driver/input.h"
#include "reports/render_simulation.h"

namespace wavecnt::inline driver {

absl::StatusOr<SimulateReport> SimulatePath(const std::string& path, const Options& options);

// As LoadBuffer, but a folder of Triton's stands for its one kernel.
absl::StatusOr<Buffer> LoadKernel(const std::string& path);

}  // namespace wavecnt::inline driver
