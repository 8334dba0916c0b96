// Chooses the kernels that `run` runs, and checks their launches before any starts.
#pragma once

#include <memory>
#include <vector>

#include "driver/input.h"
#include "driver/run/signature.h"

namespace wavecnt::inline driver {

struct PlannedSave {
  size_t buffer = 0;  // An index into those that are given.
  std::string path;
};

struct PlannedRun {
  std::shared_ptr<const Program> program;
  uint32_t function = 0;
  Options options;
  GivenArguments arguments;
  std::vector<GivenBuffer> made_up_buffers;  // They are not among those.
  std::vector<PlannedSave> saves;
  ExecutionReport report;  // What is known before it runs.
};

// The input's one kernel, or those that --launches names.
absl::StatusOr<std::vector<PlannedRun>> PlanRuns(const Buffer& input, Options options);

}  // namespace wavecnt::inline driver
