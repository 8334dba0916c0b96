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

namespace wavecnt::inline driver {

// In order. With no pattern they are the entry points, or the callable functions if there are none.
std::vector<uint32_t> FunctionsToRun(const Program& program, const Options& options);

absl::StatusOr<SimulateReport> SimulateBuffer(const Buffer& input, Options options);

// Throws InputError.
KernelReport SimulateFunction(const Program& program, uint32_t function, const Options& options);

}  // namespace wavecnt::inline driver
