// Runs a planned launch, and reports its faults as findings.
#pragma once

#include "driver/outcome.h"
#include "driver/run/run_plan.h"

namespace wavecnt::inline driver {

struct CompletedRun {
  FileReport report;
  std::vector<BufferData> buffers;  // In the order of those that were given.
};

using RunListener = std::function<void(uint64_t workgroups_done, uint64_t workgroups, uint64_t instructions)>;

absl::StatusOr<CompletedRun> RunPlanned(const PlannedRun& plan, const RunListener& on_progress = {});

// A run that has not finished is never clean.
Exit ExitForRuns(const std::vector<FileReport>& reports);

}  // namespace wavecnt::inline driver
