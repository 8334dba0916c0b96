// What calibrate has fitted, as a model file and for the terminal.
#pragma once

#include <string>
#include <vector>

#include "reports/comparison.h"

namespace wavecnt::inline reports {

struct CalibrationReport {
  std::string gpu;
  std::string checked_on;  // The part of the traces that was not fitted.
  std::vector<Change> parameters;
  std::vector<Change> errors;  // On that part.
  bool has_clock = false;
};

// It keeps the other parameters of `earlier`, the valid model file that the fit started from.
std::string CalibrationModel(const CalibrationReport& report, std::string_view earlier);
std::string CalibrationText(const CalibrationReport& report);

}  // namespace wavecnt::inline reports
