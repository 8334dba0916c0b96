#include <fmt/format.h>

#include <ranges>

#include "kernel/program.h"
#include "kernel/wording.h"
#include "reports/advice_text.h"
#include "reports/change_text.h"
#include "reports/collision_text.h"
#include "reports/diff/diff_report.h"
#include "reports/finding_text.h"
#include "reports/launch_text.h"
#include "reports/own_source.h"
#include "reports/simulation_formats.h"
#include "support/colour.h"
#include "support/printable.h"

namespace wavecnt::inline reports {
namespace {

constexpr size_t kTopLines = 8;
constexpr double kHotPercent = 10;
constexpr double kWarmPercent = 2;

bool IsIncluded(const Place& place) { return !place.address && !place.path.empty(); }

int64_t Stalled(const LineReport& line) { return std::max(line.stall_cycles, line.measured_stall_cycles.value_or(0)); }

class TextReport {
 public:
  explicit TextReport(bool colour) : colour_(colour) {}

  std::string Take() { return std::move(text_); }

  void AddKernel(const KernelReport& kernel, const SimulationStyle& style, bool names_path) {
    if (!text_.empty()) Add("");
    if (names_path) Add("{}:", kernel.path);
    AddPainted("{} ({}): {}, {} instructions, {} wave{} on {} SIMD{}", In(Ink::kBold, Demangled(kernel.name)),
               kernel.target, In(Ink::kBold, fmt::format("{} cycles", kernel.cycles)), kernel.instructions,
               kernel.waves, kernel.waves == 1 ? "" : "s", kernel.simds, kernel.simds == 1 ? "" : "s");
    AddLaunch(LaunchLines(kernel));
    if (kernel.measured) AddMeasured(kernel, *kernel.measured);
    AddFaults(kernel);
    Add("{}", kernel.bottleneck);
    text_ += AdviceText(kernel, colour_);
    if (!style.is_summary) AddProfile(kernel, style.all_lines);
    if (!kernel.assumptions.empty()) Add("");
    for (const std::string& assumption : kernel.assumptions)
      text_ += AssumptionText("assumed: " + assumption, style.all_lines, colour_);
  }

  void AddProfile(const KernelReport& kernel, bool all_lines) {
    AddLines(kernel, all_lines);
    AddConflicts(kernel, all_lines);
    if (!kernel.loops.empty()) Add("");
    for (const LoopReport& loop : kernel.loops) {
      const std::string place = loop.label == loop.place.Name() ? "" : fmt::format(" ({})", loop.place.Name());
      AddPainted("{:{}}loop {}{}: {:.1f} cycles per iteration, {} iteration{} in all", "", 2 * std::min(loop.depth, 20),
                 In(Ink::kBold, loop.label), place, loop.cycles_per_iteration, loop.iterations,
                 loop.iterations == 1 ? "" : "s");
    }
    AddShares(kernel);
  }

  // What is worse in the other version stands before any figure.
  void AddRegressions(const DiffReport& diff, bool all_lines) {
    constexpr size_t kTopFindings = 5;
    for (const FunctionDiff* function : MostChangedFirst(diff)) {
      const std::vector<ReportedFinding>& findings = function->new_findings.findings;
      if (findings.empty() && !function->has_worse_proof()) continue;
      AddPainted("{} in {}: {}", In(Ink::kBold, Demangled(function->name)), Printable(diff.after_path),
                 Printable(Summary(*function)));
      for (const ReportedFinding& finding : findings | std::views::take(all_lines ? findings.size() : kTopFindings))
        text_ += FindingText(finding, colour_);
    }
  }

  void AddComparison(const DiffReport& diff, bool all_lines) {
    for (const FunctionDiff* function : TimedInOrder(diff)) {
      Add("");
      AddPainted("{}, from this file to {}: {}", In(Ink::kBold, Demangled(function->name)), Printable(diff.after_path),
                 Printable(Summary(*function)));
      if (function->time) text_ += ChangesText(*function->time, kTopLines, colour_);
      for (const std::string& line : AssumptionLines(diff, *function))
        text_ += AssumptionText(line, all_lines, colour_);
    }
    Add("");
    AddPainted("{}", In(Ink::kBold, Verdict(diff)));
  }

 private:
  template <typename... Arguments>
  void Add(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    text_ += Printable(fmt::format(format, std::forward<Arguments>(arguments)...)) + "\n";
  }

  // The arguments must be printable already, as those that In returns are.
  template <typename... Arguments>
  void AddPainted(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    text_ += fmt::format(format, std::forward<Arguments>(arguments)...) + "\n";
  }

  std::string In(Ink ink, std::string_view text) const { return Paint(colour_, ink, Printable(text)); }

  void AddLaunch(const std::vector<std::string>& lines) {
    for (const std::string& line : lines)
      AddPainted("{}", &line == lines.data() ? In(Ink::kBold, line) : "  " + Printable(line));
  }

  void AddMeasured(const KernelReport& kernel, const MeasuredReport& measured) {
    const std::string clock = measured.clock_mhz ? fmt::format(" at {:.0f} MHz", *measured.clock_mhz) : "";
    AddPainted("{}{}, in {} workgroup{} of shader engine {}; the simulated life of a wave is off by {:+.1f}%",
               In(Ink::kBold, fmt::format("measured: {} cycles", measured.cycles)), clock, measured.workgroups,
               measured.workgroups == 1 ? "" : "s", measured.engine,
               100.0 * static_cast<double>(kernel.wave_cycles) /
                       static_cast<double>(std::max<int64_t>(measured.wave_cycles, 1)) -
                   100);
  }

  void AddConflicts(const KernelReport& kernel, bool all_lines) {
    constexpr size_t kTopConflicts = 3;
    std::vector<const LineReport*> lines;
    int64_t total = 0;
    for (const LineReport& line : kernel.lines) {
      if (line.bank_conflict_cycles > 0) lines.push_back(&line);
      total += line.bank_conflict_cycles;
    }
    if (lines.empty()) return;
    Add("");
    Add("  LDS bank conflicts: {} cycles, on {} line{}", total, lines.size(), lines.size() == 1 ? "" : "s");
    std::ranges::stable_sort(lines, std::greater<>(), &LineReport::bank_conflict_cycles);
    if (!all_lines) lines.resize(std::min(lines.size(), kTopConflicts));
    for (const LineReport* line : lines) {
      Add("    {}: {:.3g} more each time  {}", line->place.Name(),
          static_cast<double>(line->bank_conflict_cycles) / static_cast<double>(line->count), line->text);
      if (line->collision.lanes != 0) Add("      {}", CollisionText(line->collision));
    }
  }

  void AddFaults(const KernelReport& kernel) {
    const auto add = [&](const std::string& where, Ink ink, std::string_view severity, const std::string& message) {
      AddPainted("{} {} {}", In(Ink::kBold, where + ":"), In(ink, severity), Printable(message));
    };
    const auto line_of = [&](const auto& fault) {
      return fmt::format("{}:{}", IsIncluded(fault.place) ? fault.place.path : kernel.path, fault.place.Number());
    };
    if (!kernel.stopped.empty()) add(kernel.path, Ink::kRed, "error:", "the run " + kernel.stopped);
    for (const StaleReport& stale : kernel.stale) add(line_of(stale), Ink::kRed, "error:", stale.Message());
    for (const WarningReport& warning : kernel.warnings)
      add(line_of(warning), Ink::kYellow, "warning:", warning.message);
  }

  void AddLines(const KernelReport& kernel, bool all_lines) {
    std::vector<const LineReport*> lines;
    for (const LineReport& line : kernel.lines) {
      if (all_lines || Stalled(line) > 0) lines.push_back(&line);
    }
    if (!all_lines) {
      std::ranges::stable_sort(lines, std::greater<>(), [](const LineReport* line) { return Stalled(*line); });
      lines.resize(std::min(lines.size(), kTopLines));
    }
    if (lines.empty()) return;
    Add("");
    const Place& last = kernel.lines.back().place;
    const size_t width = last.address ? std::max<size_t>(7, last.Number().size()) : 6;
    AddPainted("  {}", In(Ink::kFaint, fmt::format("{:>{}} {:>9}{} {:>11} {:>6}  {:<28} instruction",
                                                   last.address ? "address" : "line", width, "count",
                                                   kernel.measured ? "    measured" : "",
                                                   kernel.measured ? "simulated" : "stalled", "share", "mostly on")));
    for (const LineReport* line : lines) AddLine(*line, Percent(line->stall_cycles, kernel), width);
  }

  void AddLine(const LineReport& line, double percent, size_t width) {
    std::string cause = line.stalls.empty() ? "" : Ranked(line.stalls).front().first;
    if (!line.waited_for.empty()) cause += fmt::format(" ({})", Ranked(line.waited_for).front().first.Name());
    std::string where = IsIncluded(line.place) ? "  in " + line.place.path : "";
    if (line.traced_address) where += fmt::format("  at {:#x}", *line.traced_address);
    if (line.origin)
      where += fmt::format("  from {}:{}", OwnSourceOf(*line.origin).path, OwnSourceOf(*line.origin).line);
    const Ink heat = percent >= kHotPercent ? Ink::kRed : percent >= kWarmPercent ? Ink::kYellow : Ink::kFaint;
    AddPainted("  {:>{}} {:>9}{} {:>11} {}  {} {}{}", line.place.Number(), width, line.count,
               line.measured_stall_cycles ? fmt::format(" {:>11}", *line.measured_stall_cycles) : "", line.stall_cycles,
               In(heat, fmt::format("{:>5.1f}%", percent)), In(Ink::kCyan, fmt::format("{:<28}", cause)),
               Printable(line.text), In(Ink::kFaint, where));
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

  bool colour_;
  std::string text_;
};

}  // namespace

std::string SimulationText(const std::vector<KernelReport>& kernels, const DiffReport* diff,
                           const SimulationStyle& style) {
  const bool all_lines = style.all_lines;
  TextReport report(style.colour);
  if (diff != nullptr) report.AddRegressions(*diff, all_lines);
  for (const KernelReport& kernel : kernels) report.AddKernel(kernel, style, AreFromSeveralFiles(kernels));
  if (diff != nullptr) report.AddComparison(*diff, all_lines);
  return report.Take();
}

}  // namespace wavecnt::inline reports
