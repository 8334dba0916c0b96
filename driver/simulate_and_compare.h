// `simulate --compare`: the stalls of one version, beside what `diff` finds between it and another.
#pragma once

#include <string>

#include "driver/diff_buffers.h"

namespace wavecnt::inline driver {

struct ComparedSimulation {
  SimulateReport simulation;
  DiffReport diff;
  // That of the simulation, or a fault if the other version has a new error or fails a gate.
  Exit exit = Exit::kClean;
};

absl::StatusOr<ComparedSimulation> SimulateAndCompare(const std::string& path, const std::string& other_path,
                                                      Options options);

}  // namespace wavecnt::inline driver
