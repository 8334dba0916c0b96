#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "cli/commands.h"
#include "cli/output.h"
#include "driver/simulate_buffer.h"
#include "driver/simulate_trace.h"
#include "reports/render_simulation.h"

namespace wavecnt {
namespace {

absl::StatusOr<SimulateReport> SimulateFile(const std::string& path, const Options& options) {
  if (std::error_code error; std::filesystem::is_directory(path, error)) return SimulateTrace(path, options);
  const absl::StatusOr<Buffer> input = LoadBuffer(path);
  return input.ok() ? SimulateBuffer(*input, options) : input.status();
}

// Says so, if the kernel does.
bool TakesTooLong(const KernelReport& kernel, int64_t max_cycles) {
  if (kernel.whole_cycles() <= max_cycles) return false;
  Say(fmt::format("{}: error: {} takes {} cycles, more than --max-cycles {}", kernel.path, kernel.name,
                  kernel.whole_cycles(), max_cycles));
  return true;
}

// A time means nothing if the run went wrong. Says so, and returns whether one did.
bool HasFaultyRun(const SimulateReport& report, const SimulateReport& other, const std::string& path, bool is_error) {
  const bool was_whole = std::ranges::none_of(report.kernels, &KernelReport::met_unchecked);
  bool is_faulty = false;
  for (const KernelReport& kernel : other.kernels) {
    const char* fault = !kernel.stopped.empty()             ? "does not end"
                        : !kernel.stale.empty()             ? "reads a stale register"
                        : kernel.met_unchecked && was_whole ? "meets code that cannot be followed"
                                                            : nullptr;
    if (fault == nullptr) continue;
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
  const absl::StatusOr<SimulateReport> other = SimulateFile(files.compare, options);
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

// Says why, if the kernel is.
bool IsTooSlow(const Comparison& comparison, const std::string& path, double max_slowdown) {
  if (comparison.other_stopped) return false;
  const Change time = comparison.microseconds.value_or(comparison.cycles);
  const int digits = comparison.microseconds ? 2 : 0;
  const double slowdown = 100 * (time.after - time.before) / std::max(time.before, 1.0);
  if (slowdown <= max_slowdown) return false;
  Say(fmt::format("{}: error: {} takes {:.{}f} {}, {:.2f}% longer than its {:.{}f} in {}; --max-slowdown allows {:g}%",
                  comparison.other_path, comparison.name, time.after, digits, time.name, slowdown, time.before, digits,
                  path, max_slowdown));
  return true;
}

}  // namespace

Exit RunSimulate(const Files& files, const Limits& limits, Options options) {
  const std::string& path = files.inputs.front();
  options.logs_issues = !files.issue_log.empty();
  OutputGuard guard({files.output, files.issue_log}, {path, files.model, files.replay, files.compare}, options.read);
  if (!guard.Allows() || !Succeeded(LoadIfGiven(files.model, options.model)) ||
      !Succeeded(LoadIfGiven(files.replay, options.replay)))
    return Exit::kBadInput;
  const absl::StatusOr<SimulateReport> report = SimulateFile(path, options);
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
    if (limits.max_cycles && TakesTooLong(kernel, *limits.max_cycles)) exit = Exit::kFault;
  }
  for (const Comparison& comparison : compared->comparisons) {
    if (limits.max_slowdown && IsTooSlow(comparison, report->kernels.front().path, *limits.max_slowdown))
      exit = Exit::kFault;
  }
  return exit;
}

}  // namespace wavecnt
