#include <fmt/core.h>

#include <algorithm>

#include "cli/commands.h"
#include "cli/limits.h"
#include "cli/output.h"
#include "driver/simulate_path.h"
#include "reports/render_simulation.h"

namespace wavecnt::inline cli {
namespace {

// A time means nothing if the run went wrong. Says so, and returns whether one did.
bool HasFaultyRun(const SimulateReport& report, const SimulateReport& other, const std::string& path, bool is_error) {
  const bool was_whole = std::ranges::none_of(report.kernels, &KernelReport::met_unchecked);
  bool is_faulty = false;
  for (const KernelReport& kernel : other.kernels) {
    const std::string_view fault = kernel.Fault(!was_whole);
    if (fault.empty()) continue;
    is_faulty = true;
    Say(fmt::format("{}: {}: {} {}{}; simulate it to see where", path, is_error ? "error" : "warning", kernel.name,
                    fault, is_error ? ", so it cannot meet --max-slowdown" : ""));
  }
  return is_faulty;
}

struct Compared {
  std::vector<Comparison> comparisons;
  bool fails = false;
};

absl::StatusOr<Compared> CompareWithOther(const SimulateReport& report, const Files& files, const Limits& limits,
                                          Options options) {
  if (files.compare.empty()) return Compared();
  options.format = "text";
  options.logs_issues = false;
  const absl::StatusOr<SimulateReport> other = SimulatePath(files.compare, options);
  if (!other.ok()) return other.status();
  Compared compared = {Compare(report.kernels, other->kernels)};
  if (compared.comparisons.empty())
    return absl::NotFoundError(
        fmt::format("{}: error: has no kernel with a name that {} has", files.compare, files.inputs.front()));
  compared.fails = HasFaultyRun(report, *other, files.compare, limits.max_slowdown.has_value()) && limits.max_slowdown;
  for (size_t index = 0; limits.max_slowdown && index < report.kernels.size(); ++index) {
    if (std::ranges::binary_search(compared.comparisons, index, {}, &Comparison::kernel)) continue;
    Say(fmt::format("{}: warning: has no kernel {}, so --max-slowdown does not check it", files.compare,
                    report.kernels[index].name));
  }
  return compared;
}

}  // namespace

Exit RunSimulate(const Files& files, Options options) {
  const Limits limits = {options.limits.max_cycles, options.limits.max_slowdown};
  const std::string& path = files.inputs.front();
  options.logs_issues = !files.issue_log.empty();
  options.keeps_outlines = !files.compare.empty();
  OutputGuard guard({files.output, files.issue_log}, {path, files.model, files.replay, files.compare}, options.read);
  if (!guard.Allows() || !Succeeded(LoadIfGiven(files.model, options.model)) ||
      !Succeeded(LoadIfGiven(files.replay, options.replay)))
    return Exit::kBadInput;
  const absl::StatusOr<SimulateReport> report = SimulatePath(path, options);
  if (!Succeeded(report.status())) return Exit::kBadInput;
  for (const std::string& note : report->notes) Say(fmt::format("{}: note: {}", path, note));
  const absl::StatusOr<Compared> compared = CompareWithOther(*report, files, limits, options);
  if (!Succeeded(compared.status())) return Exit::kBadInput;

  const absl::StatusOr<std::string> text =
      RenderSimulation(*report, compared->comparisons, {options.format, options.all_lines, options.colour});
  if (!Succeeded(text.status()) || !guard.Allows()) return Exit::kBadInput;
  if (options.logs_issues && !Succeeded(WriteOutput(files.issue_log, report->issue_log))) return Exit::kBadInput;
  if (!Succeeded(WriteOutput(files.output, *text))) return Exit::kBadInput;

  Exit exit = compared->fails ? Exit::kFault : ExitFor(report->kernels);
  for (const KernelReport& kernel : report->kernels) {
    if (!limits.AllowsCycles(kernel.path, kernel.name, kernel.whole_cycles())) exit = Exit::kFault;
  }
  for (const Comparison& comparison : compared->comparisons) {
    if (!limits.AllowsSlowdown(report->kernels.front().path, comparison)) exit = Exit::kFault;
  }
  return exit;
}

}  // namespace wavecnt::inline cli
