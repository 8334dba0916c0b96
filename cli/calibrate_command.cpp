#include "cli/commands.h"
#include "cli/output.h"
#include "driver/calibrate.h"
#include "support/scan.h"

namespace wavecnt::inline cli {

Exit RunCalibrate(const Files& files, Options options) {
  OutputGuard guard({files.output}, {}, options.read);
  if (!guard.Allows()) return Exit::kBadInput;
  const absl::StatusOr<Calibration> calibration = Calibrate(files.inputs, options);
  if (!Succeeded(calibration.status()) || !guard.Allows() || !Succeeded(WriteOutput(files.output, calibration->model)))
    return Exit::kBadInput;
  // The report must not mix with the model.
  if (files.output != "-") return Succeeded(WriteOutput("-", calibration->report)) ? Exit::kClean : Exit::kBadInput;
  for (std::string_view rest = calibration->report; !rest.empty();) Say(TakeUntil(rest, '\n'));
  return Exit::kClean;
}

}  // namespace wavecnt::inline cli
