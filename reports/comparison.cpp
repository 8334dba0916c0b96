#include "reports/comparison.h"

#include <cmath>

namespace wavecnt {
namespace {

template <typename Collect>
std::vector<Change> Changes(const KernelReport& before, const KernelReport& after, const Collect& collect) {
  std::map<std::string, Change> by_name;
  collect(before, [&](const std::string& name, auto value) { by_name[name].before += static_cast<double>(value); });
  collect(after, [&](const std::string& name, auto value) { by_name[name].after += static_cast<double>(value); });
  std::vector<Change> changes;
  for (const auto& [name, change] : by_name) {
    if (change.before != change.after) changes.push_back({name, change.before, change.after});
  }
  std::ranges::stable_sort(changes, std::greater<>(), [](const Change& c) { return std::abs(c.after - c.before); });
  return changes;
}

// A binary's loops have no labels, and their addresses shift, so they are matched by their order.
std::string LoopName(const KernelReport& report, size_t index) {
  const LoopReport& loop = report.loops[index];
  return loop.place.address && loop.label == loop.place.Name() ? "loop " + std::to_string(index + 1) : loop.label;
}

Comparison CompareOne(size_t kernel, const KernelReport& before, const KernelReport& after) {
  return {.kernel = kernel,
          .name = before.name,
          .target = before.target,
          .other_path = after.path,
          .other_stopped = !after.stopped.empty(),

          .cycles = {"cycles", static_cast<double>(before.whole_cycles()), static_cast<double>(after.whole_cycles())},
          .microseconds =
              before.launch && after.launch
                  ? std::optional(Change{"microseconds", before.launch->microseconds, after.launch->microseconds})
                  : std::nullopt,
          .instructions = {"instructions", static_cast<double>(before.instructions),
                           static_cast<double>(after.instructions)},
          .stalls = Changes(before, after,
                            [](const KernelReport& report, const auto& add) {
                              for (const auto& [cause, cycles] : report.stalls) add(cause, cycles);
                            }),
          .loops = Changes(before, after,
                           [](const KernelReport& report, const auto& add) {
                             for (size_t index = 0; index < report.loops.size(); ++index)
                               add(LoopName(report, index), report.loops[index].cycles_per_iteration);
                           }),
          .lines = Changes(before, after, [](const KernelReport& report, const auto& add) {
            for (const LineReport& line : report.lines) add(line.text, line.stall_cycles);
          })};
}

}  // namespace

std::vector<Comparison> Compare(const std::vector<KernelReport>& before, const std::vector<KernelReport>& after) {
  if (before.size() == 1 && after.size() == 1) return {CompareOne(0, before.front(), after.front())};
  std::vector<Comparison> comparisons;
  for (size_t index = 0; index < before.size(); ++index) {
    const KernelReport& kernel = before[index];
    auto twin = std::ranges::find_if(
        after, [&](const KernelReport& other) { return other.name == kernel.name && other.target == kernel.target; });
    if (twin == after.end()) twin = std::ranges::find(after, kernel.name, &KernelReport::name);
    if (twin != after.end()) comparisons.push_back(CompareOne(index, kernel, *twin));
  }
  return comparisons;
}

}  // namespace wavecnt
