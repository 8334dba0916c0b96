// Makes a --model file from rocprofv3 traces, and checks it on a part of them that it was not fitted to.
#pragma once

#include <string>
#include <vector>

#include "driver/input.h"

namespace wavecnt::inline driver {

struct Calibration {
  std::string model;
  std::string report;
};

absl::StatusOr<Calibration> Calibrate(const std::vector<std::string>& folders, const Options& options);

}  // namespace wavecnt::inline driver
