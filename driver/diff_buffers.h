// Runs diff on two inputs.
#pragma once

#include "driver/input.h"
#include "driver/outcome.h"
#include "reports/diff/diff_report.h"

namespace wavecnt::inline driver {

absl::StatusOr<DiffReport> DiffBuffers(const Buffer& before, const Buffer& after, Options options);

// By the new findings.
Exit ExitFor(const DiffReport& report);

}  // namespace wavecnt::inline driver
