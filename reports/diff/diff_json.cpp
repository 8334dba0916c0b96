#include <array>

#include "kernel/wording.h"
#include "reports/change_json.h"
#include "reports/diff/diff_report.h"
#include "reports/findings_json.h"
#include "reports/json_pieces.h"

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

Json FunctionJson(const FunctionDiff& function) {
  constexpr std::array kStatuses = {"changed", "removed", "added"};
  Json json = {{"name", Demangled(function.name)},
               {"target", function.target},
               {"status", function.has_changed() ? kStatuses[Index(function.presence)] : "same"},
               {"waits", Json::array()},
               {"new_findings", FindingsJson(function.new_findings)},
               {"cured_findings", FindingsJson(function.cured_findings)},
               {"cycles", nullptr}};
  for (const PaddingChange& change : function.waits) json["waits"].push_back(WaitJson(function, change));
  if (function.time) AddChanges(*function.time, json);
  return json;
}

}  // namespace

std::string DiffJson(const DiffReport& report) {
  std::string text = OpenArray({{"schema_version", 1},
                                {"before", report.before_path},
                                {"after", report.after_path},
                                {"verdict", Verdict(report)}},
                               "functions", 0);
  for (const FunctionDiff& function : report.functions)
    text += Element(Dump(FunctionJson(function), 2), &function == report.functions.data(), 2);
  return text + CloseArray(report.functions.empty(), 0) + "\n}\n";
}

}  // namespace wavecnt::inline reports
