#include "reports/totals.h"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "models/hazards.h"
#include "reports/finding_text.h"
#include "support/printable.h"

namespace wavecnt::inline reports {
namespace {

constexpr size_t kLongRun = 20;  // Findings that are shown, or files.

constexpr std::string_view kAdvice = R"(
For a row, NAME is its hazard, or else its rule:
  wavecnt explain NAME                what it means, and how sure it is
  --only NAME --all                   see each of its findings
  --disable NAME                      switch it off; `; wavecnt: ignore=NAME` does so for one line
  --only NAME --write-baseline FILE   accept those that are there now; then give --baseline FILE

)";

}  // namespace

void Totals::Add(const FileReport& file) {
  paths_.insert(file.path);
  objects_ += file.object.empty() ? 0 : 1;
  functions_ += file.functions;
  instructions_ += file.instructions;
  unreached_ += file.unreached;
  baselined_ += file.baselined;
  lds_accesses_ += file.lds.accesses;
  lds_resolved_ += file.lds.resolved;
  CountAssumptions(file);
  for (const ReportedFinding& finding : file.findings) {
    Count({finding.severity, finding.rule, finding.hazard}, file.path, 1);
    if (finding.severity == Severity::kError) paths_with_errors_.insert(file.path);
  }
  for (const auto& [name, count] : file.disputed) {
    // A finding that is of no hazard goes by its rule's name.
    const std::optional<Rule> rule = FindRule(name);
    Count({std::nullopt, rule ? *rule : FindHazard(name)->rule, rule ? "" : name}, file.path, count);
  }
}

void Totals::CountAssumptions(const FileReport& file) {
  const std::string* function = nullptr;
  for (const LdsCoverage::Assumption& assumption : file.lds.assumptions) {
    if (assumption.kind == LdsCoverage::kRuleIsOff) continue;
    if (function == nullptr || *function != assumption.function) ++unproven_functions_;
    function = &assumption.function;
    auto known = std::ranges::find_if(assumed_, [&](const Assumed& row) { return row.first.kind == assumption.kind; });
    if (known == assumed_.end()) known = assumed_.insert(known, {file.path, assumption});
    ++known->functions;
  }
}

std::string Totals::Unproven() const {
  std::string text;
  for (const auto& [path, first, functions] : assumed_) {
    std::string line = fmt::format("{}: note: no proof for {}: {}", path, first.function, first.reason);
    if (functions > 1) line += fmt::format("; likewise in {}", Counted(functions - 1, "other function"));
    if (!first.help.empty()) line += fmt::format("; {}", first.help);
    text += Printable(fmt::format("{} [{}]", line, first.kind)) + "\n";
  }
  return text;
}

void Totals::Count(const Key& key, const std::string& path, size_t findings) {
  Row& row = rows_[key];
  row.findings += findings;
  if (row.last_path == path) return;
  row.last_path = path;
  ++row.files;
}

size_t Totals::Total(std::optional<Severity> severity) const {
  size_t total = 0;
  for (const auto& [key, row] : rows_) total += std::get<0>(key) == severity ? row.findings : 0;
  return total;
}

std::string Totals::Table() const {
  std::vector<std::pair<Key, Row>> rows(rows_.begin(), rows_.end());
  size_t shown = 0;
  for (const auto& [key, row] : rows) shown += std::get<0>(key) ? row.findings : 0;
  if (rows.empty() || std::max(shown, paths_.size()) < kLongRun) return "";
  std::ranges::stable_sort(rows, std::greater<>(),
                           [](const auto& row) { return std::pair(std::get<0>(row.first), row.second.findings); });
  const auto line = [](const auto& count, const auto& files, std::string_view severity, std::string_view rule,
                       std::string_view hazard) {
    return fmt::format("{:>8} {:>6}  {:<9} {:<{}}{}\n", count, files, severity, rule, hazard.empty() ? 0 : 20, hazard);
  };
  std::string table = "\n" + line("findings", "files", "severity", "rule", "hazard");
  for (const auto& [key, row] : rows) {
    const auto& [severity, rule, hazard] = key;
    table += line(row.findings, row.files, severity ? SeverityName(*severity) : "disputed", RuleName(rule), hazard);
  }
  if (paths_.size() > 1)
    table += fmt::format("\n{} of {} files have no error.\n", paths_.size() - paths_with_errors_.size(), paths_.size());
  return table.append(kAdvice);
}

std::string Totals::Summary() const {
  std::string text = fmt::format("{} and {} in {} ({}{}, {})", Counted(Total(Severity::kError), "error"),
                                 Counted(Total(Severity::kWarning), "warning"), Counted(paths_.size(), "file"),
                                 objects_ == 0 ? "" : Counted(objects_, "code object") + ", ",
                                 Counted(functions_, "function"), Counted(instructions_, "instruction"));
  const auto add = [&](size_t count, std::string_view noun, std::string_view rest = "") {
    if (count > 0) text += fmt::format("; {}{}", Counted(count, noun), rest);
  };
  add(Total(Severity::kPerf), "perf finding");
  add(Total(Severity::kNote), "unchecked place");
  add(unreached_, "instruction", " not checked, since no path leads there");
  add(baselined_, "finding", " in the baseline");
  add(Total(std::nullopt), "disputed finding", ", which --strict shows");
  if (lds_accesses_ > 0 || unproven_functions_ > 0) {
    text += fmt::format(
        "; {} of {} LDS access{} resolved, and the search for races is {}", lds_resolved_, lds_accesses_,
        lds_accesses_ == 1 ? "" : "es",
        unproven_functions_ == 0 ? "complete" : "not complete in " + Counted(unproven_functions_, "function"));
  }
  return text + "\n";
}

}  // namespace wavecnt::inline reports
