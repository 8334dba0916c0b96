#include "reports/diff/diff_report.h"

#include <fmt/format.h>

#include <array>
#include <cmath>

namespace wavecnt::inline reports {
namespace {

// A sentence of the simulator ends with its lines, which move.
std::string_view SubjectOf(const Assumed& assumed) {
  if (assumed.kind != Assumed::kOfSimulator) return assumed.kind;
  return std::string_view(assumed.reason).substr(0, assumed.reason.find(" ("));
}

std::string AssumptionLine(const Assumed& assumed, const std::string& whose) {
  return fmt::format("assumed{}{}: {}{}{}", whose,
                     assumed.kind == Assumed::kOfSimulator ? "" : " in the search for races", assumed.reason,
                     assumed.help.empty() ? "" : "; ", assumed.help);
}

}  // namespace

std::string_view KindOf(const FunctionDiff& function, const PaddingChange& change) {
  const Padding padding =
      change.before == kNowhere ? function.after[change.after].padding : function.before[change.before].padding;
  return padding == Padding::kNop ? "nop" : padding == Padding::kDelay ? "delay" : "wait";
}

std::vector<const FunctionDiff*> MostChangedFirst(const DiffReport& report) {
  std::vector<const FunctionDiff*> functions;
  for (const FunctionDiff& function : report.functions) {
    if (function.has_changed()) functions.push_back(&function);
  }
  std::ranges::stable_sort(functions, std::greater(), [](const FunctionDiff* function) {
    const Change time = function->time ? function->time->time() : Change();
    return std::tuple(function->has_other_results(), function->has_new_error(),
                      !function->new_findings.findings.empty(), function->has_worse_proof(),
                      std::abs(time.after - time.before) / std::max(time.before, 1e-9));
  });
  return functions;
}

std::vector<const FunctionDiff*> ListedOnPage(const DiffReport& report) {
  std::vector<const FunctionDiff*> functions = MostChangedFirst(report);
  for (const FunctionDiff& function : report.functions) {
    const bool is_listed = !function.rows.empty() || ToneOf(function) == Tone::kFault;
    if (is_listed && !function.has_changed()) functions.push_back(&function);
  }
  std::ranges::stable_partition(functions, [](const FunctionDiff* one) { return ToneOf(*one) == Tone::kFault; });
  return functions;
}

std::vector<const FunctionDiff*> TimedInOrder(const DiffReport& report) {
  std::vector<std::pair<size_t, const FunctionDiff*>> numbered;
  for (const FunctionDiff& function : report.functions) {
    if (function.time) numbered.emplace_back(function.time->kernel, &function);
  }
  std::ranges::sort(numbered);
  std::vector<const FunctionDiff*> functions;
  functions.reserve(numbered.size());
  for (const auto& [kernel, function] : numbered) functions.push_back(function);
  return functions;
}

std::string_view ResultsName(const ComparedResults& results) {
  constexpr std::array<std::string_view, 3> kNames = {"unknown", "same", "different"};
  return kNames[Index(results.kind)];
}

std::string ResultsLine(const ComparedResults& results) {
  return fmt::format("results {}: {}", ResultsName(results), results.reason);
}

std::vector<std::string> GuessLines(const DiffReport& report, const FunctionDiff& function) {
  std::vector<std::string> lines;
  lines.reserve(function.assumed_after.size());
  for (const Assumed& assumed : function.assumed_after) lines.push_back(AssumptionLine(assumed, ""));
  for (const Assumed& assumed : function.assumed_before) {
    if (std::ranges::count(function.assumed_after, SubjectOf(assumed), SubjectOf) == 0)
      lines.push_back(AssumptionLine(assumed, " of " + report.before_path));
  }
  return lines;
}

std::vector<std::string> AssumptionLines(const DiffReport& report, const FunctionDiff& function) {
  std::vector<std::string> lines;
  const ComparedResults& results = function.results;
  const bool is_caveat = function.time && results.casts_doubt();
  if ((results.was_run || results.may_differ) && !is_caveat) lines.push_back(ResultsLine(results));
  if (!results.made_up.empty())
    lines.push_back(fmt::format("made up to compare results: {}", fmt::join(results.made_up, "; ")));
  std::ranges::move(GuessLines(report, function), std::back_inserter(lines));
  return lines;
}

std::string RenderDiff(const DiffReport& report, const SimulationStyle& style) {
  if (style.format == "text") return DiffText(report, style.all_lines, style.colour);
  if (style.format == "json") return DiffJson(report);
  if (style.format == "html") return DiffPage(report);
  throw StatementError("the format of a diff is text, json or html");
}

}  // namespace wavecnt::inline reports
