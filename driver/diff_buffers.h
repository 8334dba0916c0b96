// Runs diff on two inputs.
#pragma once

#include <span>

#include "driver/outcome.h"
#include "driver/simulate_path.h"
#include "reports/diff/diff_report.h"

namespace wavecnt::inline driver {

absl::StatusOr<DiffReport> DiffBuffers(const Buffer& before, const Buffer& after, Options options);

// `old_runs` are all that SimulateFiles gives for `before`, with their outlines; or none, and then it runs what it
// needs.
absl::StatusOr<DiffReport> DiffFiles(const KernelFiles& before, const KernelFiles& after, Options options,
                                     std::span<const KernelReport> old_runs);

// By the new findings and the gates.
Exit ExitFor(const DiffReport& report);

}  // namespace wavecnt::inline driver
