#include <fmt/format.h>

#include "kernel/printable.h"
#include "kernel/program.h"
#include "traces/render.h"

namespace wavecnt {
namespace {

constexpr size_t kTopLines = 8;
constexpr size_t kLongestAssumption = 200;

class TextReport {
 public:
  std::string Take() { return std::move(text_); }

  void AddKernel(const KernelReport& kernel, bool all_lines) {
    if (!text_.empty()) Add("");
    Add("{} ({}): {} cycles, {} instructions, {} wave{} on {} SIMD{}", Demangled(kernel.name), kernel.target,
        kernel.cycles, kernel.instructions, kernel.waves, kernel.waves == 1 ? "" : "s", kernel.simds,
        kernel.simds == 1 ? "" : "s");
    AddFaults(kernel);
    Add("{}", kernel.bottleneck);
    AddLines(kernel, all_lines);
    if (!kernel.loops.empty()) Add("");
    for (const LoopReport& loop : kernel.loops) {
      Add("{:{}}loop {} ({}): {:.1f} cycles per iteration, {} iterations in all", "", 2 * std::min(loop.depth, 20),
          loop.label, loop.place.Name(), loop.cycles_per_iteration, loop.iterations);
    }
    AddShares(kernel);
    if (!kernel.assumptions.empty()) Add("");
    for (const std::string& assumption : kernel.assumptions) {
      const bool is_long = assumption.size() > kLongestAssumption && !all_lines;
      Add("  assumed: {}{}",
          assumption.substr(0, is_long ? assumption.rfind(',', kLongestAssumption) : assumption.size()),
          is_long ? ", ...)" : "");
    }
  }

  void AddComparison(const Comparison& comparison) {
    Add("");
    Add("{}, from this file to {}:", Demangled(comparison.name), comparison.other_path);
    AddChange("", comparison.cycles);
    AddChange("", comparison.instructions);
    for (const Change& change : comparison.loops) AddChange("cycles per iteration of ", change);
    for (const Change& change : comparison.stalls) AddChange("stalls on ", change);
    for (size_t index = 0; index < std::min(kTopLines, comparison.lines.size()); ++index)
      AddChange("stalls at ", comparison.lines[index]);
  }

 private:
  template <typename... Arguments>
  void Add(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    text_ += Printable(fmt::format(format, std::forward<Arguments>(arguments)...)) + "\n";
  }

  void AddFaults(const KernelReport& kernel) {
    if (!kernel.stopped.empty()) Add("{}: error: the run {}", kernel.path, kernel.stopped);
    for (const StaleReport& stale : kernel.stale) {
      Add("{}:{}: error: {}", stale.place.path.empty() ? kernel.path : stale.place.path, stale.place.Number(),
          stale.Message());
    }
  }

  void AddLines(const KernelReport& kernel, bool all_lines) {
    std::vector<const LineReport*> lines;
    for (const LineReport& line : kernel.lines) {
      if (all_lines || line.stall_cycles > 0) lines.push_back(&line);
    }
    if (!all_lines) {
      std::ranges::stable_sort(lines, std::greater<>(), &LineReport::stall_cycles);
      lines.resize(std::min(lines.size(), kTopLines));
    }
    if (lines.empty()) return;
    Add("");
    Add("  {:>6} {:>9} {:>11} {:>6}  {:<28} instruction", "line", "count", "stalled", "share", "mostly on");
    for (const LineReport* line : lines) {
      std::string cause = line->stalls.empty() ? "" : Ranked(line->stalls).front().first;
      if (!line->waited_for.empty()) cause += fmt::format(" ({})", Ranked(line->waited_for).front().first.Name());
      Add("  {:>6} {:>9} {:>11} {:>5.1f}%  {:<28} {}{}", line->place.Number(), line->count, line->stall_cycles,
          Percent(line->stall_cycles, kernel), cause, line->text,
          line->place.path.empty() ? "" : "  in " + line->place.path);
    }
  }

  void AddShares(const KernelReport& kernel) {
    std::vector<std::string> times = {fmt::format("issue {:.1f}%", Percent(kernel.issue_cycles, kernel))};
    for (const auto& [cause, cycles] : Ranked(kernel.stalls)) {
      if (Percent(cycles, kernel) >= 0.05) times.push_back(fmt::format("{} {:.1f}%", cause, Percent(cycles, kernel)));
    }
    std::vector<std::string> pipes;
    for (const auto& [pipe, share] : kernel.pipes) {
      if (share > 0) pipes.push_back(fmt::format("{} {:.1f}%", pipe, 100 * share));
    }
    Add("");
    Add("  wave time: {}", fmt::join(times, ", "));
    if (!pipes.empty()) Add("  pipes busy: {}", fmt::join(pipes, ", "));
  }

  void AddChange(std::string_view prefix, const Change& change) {
    const std::string relative =
        change.before == 0 ? "new" : fmt::format("{:+.1f}%", 100 * (change.after / change.before - 1));
    Add("  {:>12.0f} -> {:<12.0f} {:>8}  {}{}", change.before, change.after, relative, prefix, change.name);
  }

  std::string text_;
};

}  // namespace

std::string SimulationText(const std::vector<KernelReport>& kernels, const std::vector<Comparison>& comparisons,
                           bool all_lines) {
  TextReport report;
  for (const KernelReport& kernel : kernels) report.AddKernel(kernel, all_lines);
  for (const Comparison& comparison : comparisons) report.AddComparison(comparison);
  return report.Take();
}

}  // namespace wavecnt
