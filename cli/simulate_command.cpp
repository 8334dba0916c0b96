#include <fmt/core.h>

#include <algorithm>

#include "cli/commands.h"
#include "cli/output.h"
#include "driver/simulate_buffer.h"
#include "reports/render_simulation.h"

namespace wavecnt {
namespace {

absl::Status LoadIfGiven(const std::string& path, std::optional<Buffer>& buffer) {
  if (path.empty()) return absl::OkStatus();
  absl::StatusOr<Buffer> loaded = LoadBuffer(path);
  if (loaded.ok()) buffer = *loaded;
  return loaded.status();
}

absl::StatusOr<SimulateReport> SimulateFile(const std::string& path, const CommonFlags& common,
                                            const SimulateRequest& request) {
  absl::StatusOr<Buffer> input = LoadBuffer(path);
  if (!input.ok()) return input.status();
  return SimulateBuffer(*std::move(input), common.input, request);
}

// Says so, if the kernel does.
bool TakesTooLong(const KernelReport& kernel, int64_t max_cycles) {
  if (kernel.cycles <= max_cycles) return false;
  Say(fmt::format("{}: error: {} takes {} cycles, more than --max-cycles {}", kernel.path, kernel.name, kernel.cycles,
                  max_cycles));
  return true;
}

absl::StatusOr<std::vector<Comparison>> CompareWithOther(const SimulateReport& report, const CommonFlags& common,
                                                         const SimulateFlags& flags, const SimulateRequest& request) {
  if (flags.compare.empty()) return std::vector<Comparison>();
  const absl::StatusOr<SimulateReport> other =
      SimulateFile(flags.compare, common, {request.options, request.model, {}});
  if (!other.ok()) return other.status();
  std::vector<Comparison> comparisons = Compare(report.kernels, other->kernels);
  if (comparisons.empty())
    return absl::NotFoundError(
        fmt::format("{}: error: has no kernel with a name that {} has", flags.compare, flags.path));
  for (const KernelReport& kernel : other->kernels) {
    if (!kernel.stale.empty() || !kernel.stopped.empty()) {
      Say(fmt::format("{}: warning: {} reads a stale register or does not end; simulate it to see where", flags.compare,
                      kernel.name));
    }
  }
  for (size_t index = 0; flags.max_slowdown && index < report.kernels.size(); ++index) {
    if (std::ranges::binary_search(comparisons, index, {}, &Comparison::kernel)) continue;
    Say(fmt::format("{}: warning: has no kernel {}, so --max-slowdown does not check it", flags.compare,
                    report.kernels[index].name));
  }
  return comparisons;
}

// Says why, if the kernel is.
bool IsTooSlow(const Comparison& comparison, const std::string& path, double max_slowdown) {
  if (comparison.other_stopped) {
    Say(fmt::format("{}: error: {} does not end, so it cannot meet --max-slowdown", comparison.other_path,
                    comparison.name));
    return true;
  }
  const Change& cycles = comparison.cycles;
  const double slowdown = 100 * (cycles.after - cycles.before) / std::max(cycles.before, 1.0);
  if (slowdown <= max_slowdown) return false;
  Say(fmt::format(
      "{}: error: {} takes {:.0f} cycles, {:.2f}% longer than its {:.0f} in {}; --max-slowdown allows {:g}%",
      comparison.other_path, comparison.name, cycles.after, slowdown, cycles.before, path, max_slowdown));
  return true;
}

}  // namespace

Exit RunSimulate(const CommonFlags& common, const SimulateFlags& flags) {
  SimulateRequest request = {
      .options = flags.options, .model = {}, .replay = {}, .log_issues = !flags.issue_log.empty()};
  RequestFormat(common.format, request);
  if (!Succeeded(LoadIfGiven(flags.model, request.model)) || !Succeeded(LoadIfGiven(flags.replay, request.replay)))
    return Exit::kBadInput;
  const absl::StatusOr<SimulateReport> report = SimulateFile(flags.path, common, request);
  if (!Succeeded(report.status())) return Exit::kBadInput;
  for (const std::string& note : report->notes) Say(fmt::format("{}: note: {}", flags.path, note));

  const absl::StatusOr<std::vector<Comparison>> comparisons = CompareWithOther(*report, common, flags, request);
  if (!Succeeded(comparisons.status())) return Exit::kBadInput;
  const absl::StatusOr<std::string> text =
      RenderSimulation(*report, *comparisons, {common.format, flags.all_lines, common.colour});
  if (!Succeeded(text.status())) return Exit::kBadInput;
  if (!flags.issue_log.empty() && !Succeeded(WriteOutput(flags.issue_log, report->issue_log))) return Exit::kBadInput;
  if (!Succeeded(WriteOutput(common.output, *text))) return Exit::kBadInput;

  Exit exit = ExitFor(report->kernels);
  for (const KernelReport& kernel : report->kernels) {
    if (flags.max_cycles && TakesTooLong(kernel, *flags.max_cycles)) exit = Exit::kFault;
  }
  for (const Comparison& comparison : *comparisons) {
    if (flags.max_slowdown && IsTooSlow(comparison, report->kernels.front().path, *flags.max_slowdown))
      exit = Exit::kFault;
  }
  return exit;
}

}  // namespace wavecnt
