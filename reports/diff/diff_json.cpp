#include "reports/diff/diff_json.h"

#include <array>

#include "kernel/wording.h"
#include "reports/change_json.h"
#include "reports/findings_json.h"

namespace wavecnt::inline reports {
namespace {

Json WaitJson(const FunctionDiff& function, const PaddingChange& change) {
  Json json = {{"kind", KindOf(function, change)}, {"moved", change.has_moved}};
  const auto add = [&](const std::string& version, const Outline& outline, uint32_t row) {
    json[version] = row == kNowhere ? Json() : Json(outline[row].text);
    AddPlace(version, row == kNowhere ? std::nullopt : std::optional(outline[row].place), json);
  };
  add("before", function.before, change.before);
  add("after", function.after, change.after);
  return json;
}

Json FindingsJson(const FileReport& file) {
  Json json = Json::array();
  for (const ReportedFinding& finding : file.findings) json.push_back(FindingJson(file, finding));
  return json;
}

Json AssumedJson(const std::vector<Assumed>& assumptions) {
  Json json = Json::array();
  for (const Assumed& assumed : assumptions) {
    json.push_back({{"kind", assumed.kind}, {"reason", assumed.reason}});
    if (!assumed.help.empty()) json.back()["help"] = assumed.help;
  }
  return json;
}

}  // namespace

void AddVerdict(const DiffReport& report, Json& json) {
  json["verdict"] = Verdict(report);
  if (!report.failures.empty()) json["failures"] = report.failures;
  if (!report.unread.empty()) json["unread"] = report.unread;
}

Json FunctionDiffJson(const FunctionDiff& function) {
  constexpr std::array kStatuses = {"changed", "removed", "added"};
  constexpr std::array kProofs = {"not-sought", "holds", "gained", "absent", "weakened", "lost"};
  Json json = {{"name", Demangled(function.name)},
               {"target", function.target},
               {"status", function.has_changed() ? kStatuses[Index(function.presence)] : "same"},
               {"results", ResultsName(function.results)},
               {"results_reason", function.results.reason},
               {"made_up", function.results.made_up},
               {"new_findings", FindingsJson(function.new_findings)},
               {"cured_findings", FindingsJson(function.cured_findings)},
               {"proof", kProofs[Index(function.proof)]},
               {"waits", Json::array()},
               {"changed_settings", function.changed_settings},
               {"cycles", nullptr}};
  for (const PaddingChange& change : function.waits) json["waits"].push_back(WaitJson(function, change));
  if (function.time) AddChanges(*function.time, json);
  if (function.new_cycles) json["new_cycles"] = *function.new_cycles;
  json["assumptions"] = AssumedJson(function.assumed_after);
  json["before_assumptions"] = AssumedJson(function.assumed_before);
  return json;
}

std::string DiffJson(const DiffReport& report) {
  Json head = {{"schema_version", 1}, {"before", report.before_path}, {"after", report.after_path}};
  AddVerdict(report, head);
  std::string text = OpenArray(head, "functions", 0);
  for (const FunctionDiff& function : report.functions)
    text += Element(Dump(FunctionDiffJson(function), 2), &function == report.functions.data(), 2);
  return text + CloseArray(report.functions.empty(), 0) + "\n}\n";
}

}  // namespace wavecnt::inline reports
