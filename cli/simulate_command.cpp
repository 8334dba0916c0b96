#include <fmt/core.h>

#include "cli/commands.h"
#include "cli/output.h"
#include "driver/simulate_and_compare.h"
#include "driver/simulate_path.h"

namespace wavecnt::inline cli {
namespace {

// `diff` may be null. Returns whether all was written.
bool WriteSimulation(const SimulateReport& report, const DiffReport* diff, const Files& files, const Options& options,
                     OutputGuard& guard) {
  for (const std::string& note : report.notes) Say(fmt::format("{}: note: {}", files.inputs.front(), note));
  const absl::StatusOr<std::string> text =
      RenderSimulation(report, diff, {options.format, options.all_lines, options.colour, options.is_summary});
  if (!Succeeded(text.status()) || !guard.Allows()) return false;
  if (options.logs_issues && !Succeeded(WriteOutput(files.issue_log, report.issue_log))) return false;
  if (!Succeeded(WriteOutput(files.output, *text))) return false;
  for (const KernelReport& kernel : report.kernels) {
    if (!kernel.failure.empty()) Say(kernel.failure);
  }
  return true;
}

}  // namespace

Exit RunSimulate(const Files& files, Options options) {
  const std::string& path = files.inputs.front();
  options.logs_issues = !files.issue_log.empty();
  OutputGuard guard({files.output, files.issue_log}, {path, files.compare}, options.read);
  if (!guard.Allows()) return Exit::kBadInput;
  if (files.compare.empty()) {
    const absl::StatusOr<SimulateReport> report = SimulatePath(path, options);
    if (!Succeeded(report.status()) || !WriteSimulation(*report, nullptr, files, options, guard))
      return Exit::kBadInput;
    return ExitFor(report->kernels);
  }
  const absl::StatusOr<ComparedSimulation> compared = SimulateAndCompare(path, files.compare, options);
  if (!Succeeded(compared.status()) || !WriteSimulation(compared->simulation, &compared->diff, files, options, guard))
    return Exit::kBadInput;
  for (const std::string& note : compared->diff.notes) Say(note);
  for (const std::string& failure : compared->diff.failures) Say(failure);
  return compared->exit;
}

}  // namespace wavecnt::inline cli
