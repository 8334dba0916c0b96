// What sets the exit code besides findings: other results, the limits on time, a run that no longer ends, and a proof
// that is lost.
#pragma once

#include <string>

#include "driver/options.h"
#include "reports/diff/diff_report.h"

namespace wavecnt::inline driver {

// The error for a kernel that breaks --max-cycles, or an empty string.
std::string CyclesFailure(const TimeLimits& limits, const KernelReport& kernel);

// The same for results that differ. On made-up data they count as a warning does.
std::string ResultsFailure(const DiffReport& report, const FunctionDiff& function);

// Adds the failures of the functions that were compared, and warns of the kernels that --max-slowdown cannot check.
void ApplyGates(const Options& options, DiffReport& report);

}  // namespace wavecnt::inline driver
