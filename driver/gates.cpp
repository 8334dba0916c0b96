#include "driver/gates.h"

#include <fmt/core.h>

#include "kernel/wording.h"

namespace wavecnt::inline driver {
namespace {

std::string SlowdownFailure(double most_percent, const DiffReport& report, const Comparison& comparison) {
  if (!comparison.fault.empty()) {
    return fmt::format("{}: error: {} {}, so it cannot meet --max-slowdown", report.after_path, comparison.name,
                       comparison.fault);
  }
  const Change time = comparison.time();
  const int digits = comparison.microseconds ? 2 : 0;
  const double slowdown = 100 * (time.after - time.before) / std::max(time.before, 1e-9);
  if (slowdown <= most_percent) return "";
  return fmt::format(
      "{}: error: {} takes {:.{}f} {}, {:.2f}% longer than its {:.{}f} in {}; --max-slowdown allows {:g}%",
      report.after_path, comparison.name, time.after, digits, time.name, slowdown, time.before, digits,
      report.before_path, most_percent);
}

std::string TimeFailure(const TimeLimits& limits, const DiffReport& report, const Comparison& comparison) {
  if (limits.max_slowdown) return SlowdownFailure(*limits.max_slowdown, report, comparison);
  if (!comparison.other_stopped || comparison.own_stopped) return "";
  return fmt::format("{}: error: {} does not end, and did in {}; simulate it to see where", report.after_path,
                     comparison.name, report.before_path);
}

}  // namespace

std::string CyclesFailure(const TimeLimits& limits, const KernelReport& kernel) {
  if (!limits.max_cycles) return "";
  if (!kernel.stopped.empty())
    return fmt::format("{}: error: {} does not end, so it cannot meet --max-cycles", kernel.path, kernel.name);
  if (kernel.whole_cycles() <= *limits.max_cycles) return "";
  return fmt::format("{}: error: {} takes {} cycles, more than --max-cycles {}", kernel.path, kernel.name,
                     kernel.whole_cycles(), *limits.max_cycles);
}

std::string ResultsFailure(const DiffReport& report, const FunctionDiff& function) {
  if (!function.has_other_results() || (!function.results.is_on_users_data && report.fail_on > Severity::kWarning))
    return "";
  return fmt::format("{}: error: {} computes other results than in {}: {}", report.after_path, Demangled(function.name),
                     report.before_path, function.results.reason);
}

void ApplyGates(const Options& options, DiffReport& report) {
  report.fail_on = options.fail_on;
  for (const FunctionDiff& function : report.functions) {
    report.failures.push_back(ResultsFailure(report, function));
    if (function.time) report.failures.push_back(TimeFailure(options.limits, report, *function.time));
    const bool is_added_unproven =
        function.presence == FunctionDiff::Presence::kAdded && function.proof == ProofChange::kAbsent;
    if (options.fails_if_unproven && (function.has_worse_proof() || is_added_unproven)) {
      report.failures.push_back(fmt::format(
          "{}: error: the search for races in {} rests on a new assumption, which --fail-on unproven forbids",
          report.after_path, function.name));
    }
    if (options.limits.max_slowdown && function.is_run && function.presence == FunctionDiff::Presence::kRemoved) {
      report.notes.push_back(fmt::format("{}: warning: has no kernel {}, so --max-slowdown does not check it",
                                         report.after_path, function.name));
    }
  }
  std::erase(report.failures, "");
}

}  // namespace wavecnt::inline driver
