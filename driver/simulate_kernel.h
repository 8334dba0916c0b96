// Times one kernel, on the user's data where that steers it, and gathers all that its report has.
#pragma once

#include "driver/options.h"
#include "reports/kernel_report.h"

namespace wavecnt::inline driver {

struct SimulatedKernel {
  KernelReport report;
  std::string issue_log;  // As CSV, if the options ask for it.
};

// The options are the kernel's own, with its device. `all_kernels` share the room of one page. The simulator is left
// with other options.
SimulatedKernel SimulateKernel(const Program& program, uint32_t function, Simulator& simulator, const Options& options,
                               size_t all_kernels);

}  // namespace wavecnt::inline driver
