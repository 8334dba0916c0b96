#include "driver/simulate_and_compare.h"

#include <fmt/core.h>

#include "driver/gates.h"

namespace wavecnt::inline driver {
namespace {

// With no gate on time, a simulation of the other version that goes wrong is only a warning.
void KeepFailuresOfCode(DiffReport& diff) {
  diff.failures.clear();
  for (const FunctionDiff& function : diff.functions) {
    diff.failures.push_back(ResultsFailure(diff, function));
    if (function.has_new_error()) {
      diff.failures.push_back(fmt::format("{}: error: {} has a new error", diff.after_path, function.name));
    } else if (function.time && !function.time->fault.empty()) {
      diff.notes.push_back(fmt::format("{}: warning: {} {}", diff.after_path, function.name, function.time->fault));
    }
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
    if (!options.limits.max_slowdown) KeepFailuresOfCode(diff);
    const Exit exit = ExitFor(diff) == Exit::kFault ? Exit::kFault : ExitFor(simulation.kernels);
    return ComparedSimulation{std::move(simulation), std::move(diff), exit};
  });
}

}  // namespace wavecnt::inline driver
