#include "cli/commands.h"
#include "cli/output.h"
#include "driver/calibrate.h"

namespace wavecnt::inline cli {

Exit RunCalibrate(const Files& files, Options options) {
  OutputGuard guard({files.output}, {}, options.read);
  if (!guard.Allows()) return Exit::kBadInput;
  const absl::StatusOr<Calibration> calibration = Calibrate(files.inputs, options);
  if (!Succeeded(calibration.status()) || !guard.Allows() || !Succeeded(WriteOutput(files.output, calibration->model)))
    return Exit::kBadInput;
  // The report must not mix with the model.
  if (files.output != "-") return Succeeded(WriteOutput("-", calibration->report)) ? Exit::kClean : Exit::kBadInput;
  SayLines(calibration->report);
  return Exit::kClean;
}

}  // namespace wavecnt::inline cli
