#include "reports/diff/diff_report.h"

#include <fmt/format.h>

#include <cmath>

#include "kernel/wording.h"
#include "reports/finding_text.h"

namespace wavecnt::inline reports {
namespace {

// "a", "a and b", "a, b and c".
std::string Listed(std::span<const std::string> items) {
  if (items.size() == 1) return items.front();
  return fmt::format("{} and {}", fmt::join(items.first(items.size() - 1), ", "), items.back());
}

size_t Count(const DiffReport& report, FileReport FunctionDiff::* which, Severity severity) {
  size_t count = 0;
  for (const FunctionDiff& function : report.functions)
    count += static_cast<size_t>(std::ranges::count((function.*which).findings, severity, &ReportedFinding::severity));
  return count;
}

std::string FindingsClause(const DiffReport& report) {
  std::vector<std::string> added;
  for (const auto& [severity, noun] :
       {std::pair(Severity::kError, "new error"), std::pair(Severity::kWarning, "new warning"),
        std::pair(Severity::kNote, "new unchecked place")}) {
    if (const size_t count = Count(report, &FunctionDiff::new_findings, severity))
      added.push_back(Counted(count, noun));
  }
  const size_t cured = Count(report, &FunctionDiff::cured_findings, Severity::kError);
  return "has " + (added.empty() ? "no new error" : Listed(added)) +
         (cured == 0 ? "" : ", cures " + Counted(cured, "error"));
}

std::string ChangedPadding(std::span<const FunctionDiff> functions) {
  std::map<std::string_view, size_t, std::greater<>> counts;
  for (const FunctionDiff& function : functions) {
    for (const PaddingChange& change : function.waits) ++counts[KindOf(function, change)];
  }
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [kind, count] : counts) parts.push_back(Counted(count, kind));
  return (parts.empty() ? "no wait, nop or delay" : Listed(parts)) + " changed";
}

// Empty if no kernel ran.
std::string TimeClause(const DiffReport& report) {
  Change total;
  size_t kernels = 0;
  size_t slower = 0;
  const char* doubt = "";
  for (const FunctionDiff& function : report.functions) {
    if (!function.time) continue;
    if (!function.time->fault.empty() && function.time->fault != function.time->own_fault)
      return fmt::format("{} {} there, so its time means nothing", Demangled(function.name), function.time->fault);
    if (!function.time->own_fault.empty() && function.time->own_fault != function.time->fault) continue;
    const Change time = function.time->microseconds.value_or(function.time->cycles);
    total.before += time.before;
    total.after += time.after;
    slower += time.after > time.before ? 1 : 0;
    ++kernels;
    if (function.time->has_other_loops()) doubt = " (with other loops)";
  }
  if (kernels < 2) return kernels == 0 ? "" : SpeedVerdict(total) + " in the simulator" + doubt;
  return fmt::format("{} in the simulator{} over {} kernels, {} of them slower", SpeedVerdict(total), doubt, kernels,
                     slower == 0 ? "none" : std::to_string(slower));
}

}  // namespace

std::string_view KindOf(const FunctionDiff& function, const PaddingChange& change) {
  const Padding padding =
      change.before == kNowhere ? function.after[change.after].padding : function.before[change.before].padding;
  return padding == Padding::kNop ? "nop" : padding == Padding::kDelay ? "delay" : "wait";
}

std::string Summary(const FunctionDiff& function) {
  if (function.presence != FunctionDiff::Presence::kBoth)
    return function.presence == FunctionDiff::Presence::kAdded ? "added" : "removed";
  const std::optional<Comparison>& time = function.time;
  if (!time) return ChangedPadding({&function, 1});
  return fmt::format("{}; it {}", ChangedPadding({&function, 1}),
                     time->fault.empty() ? SpeedVerdict(time->microseconds.value_or(time->cycles)) : time->fault);
}

std::string Verdict(const DiffReport& report) {
  const std::string time = TimeClause(report);
  std::string unpaired;
  for (const auto& [presence, verb] :
       {std::pair(FunctionDiff::Presence::kAdded, "added"), std::pair(FunctionDiff::Presence::kRemoved, "removed")}) {
    if (const auto count = std::ranges::count(report.functions, presence, &FunctionDiff::presence))
      unpaired += fmt::format(", {} {}", Counted(static_cast<size_t>(count), "function"), verb);
  }
  return fmt::format("{} {}{}{}; {}{}.", report.after_path, FindingsClause(report), time.empty() ? "" : ", and ", time,
                     ChangedPadding(report.functions), unpaired);
}

std::vector<const FunctionDiff*> MostChangedFirst(const DiffReport& report) {
  std::vector<const FunctionDiff*> functions;
  for (const FunctionDiff& function : report.functions) {
    if (function.has_changed()) functions.push_back(&function);
  }
  std::ranges::stable_sort(functions, std::greater(), [](const FunctionDiff* function) {
    const Change cycles = function->time ? function->time->cycles : Change();
    const std::vector<ReportedFinding>& found = function->new_findings.findings;
    return std::tuple(std::ranges::count(found, Severity::kError, &ReportedFinding::severity) > 0, !found.empty(),
                      std::abs(cycles.after - cycles.before) / std::max(cycles.before, 1.0));
  });
  return functions;
}

std::string RenderDiff(const DiffReport& report, const SimulationStyle& style) {
  if (style.format == "text") return DiffText(report, style.all_lines, style.colour);
  if (style.format == "json") return DiffJson(report);
  if (style.format == "html") return DiffPage(report);
  throw StatementError("the format of a diff is text, json or html");
}

}  // namespace wavecnt::inline reports
