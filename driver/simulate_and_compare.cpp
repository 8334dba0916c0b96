#include "driver/simulate_and_compare.h"

#include <fmt/core.h>

#include "driver/gates.h"

namespace wavecnt::inline driver {
namespace {

// With no gate on time, only other results on the user's data fail.
void WarnInPlaceOfFailing(DiffReport& diff) {
  diff.failures.clear();
  for (const FunctionDiff& function : diff.functions) {
    diff.failures.push_back(ResultsFailure(diff, function));
    const std::string fault = function.has_new_error() ? "has a new error" : function.time ? function.time->fault : "";
    if (!fault.empty()) diff.notes.push_back(fmt::format("{}: warning: {} {}", diff.after_path, function.name, fault));
  }
  std::erase(diff.failures, "");
}

}  // namespace

absl::StatusOr<ComparedSimulation> SimulateAndCompare(const std::string& path, const std::string& other_path,
                                                      Options options) {
  return AsStatus(path, [&] {
    options.keeps_outlines = true;
    const KernelFiles files = ValueOf(LoadKernelFiles(path, options));
    const KernelFiles other = ValueOf(LoadKernelFiles(other_path, options));
    SimulateReport simulation = ValueOf(SimulateFiles(files, options));
    options.limits.max_cycles.reset();  // It is for the kernels that are reported.
    DiffReport diff = ValueOf(DiffFiles(files, other, options, simulation.kernels));
    if (TimedInOrder(diff).empty())
      throw InputError(other.path, 0, fmt::format("has no kernel with a name that {} has", files.path));
    // Those of the first version are the simulation's too.
    for (const std::string& note : simulation.notes)
      std::erase(diff.notes, fmt::format("{}: note: {}", files.path, note));
    const bool is_gate = options.limits.max_slowdown.has_value();
    if (!is_gate) WarnInPlaceOfFailing(diff);
    const bool fails = is_gate ? ExitFor(diff) == Exit::kFault : !diff.failures.empty();
    const Exit exit = fails ? Exit::kFault : ExitFor(simulation.kernels);
    return ComparedSimulation{std::move(simulation), std::move(diff), exit};
  });
}

}  // namespace wavecnt::inline driver
