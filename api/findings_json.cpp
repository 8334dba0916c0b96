#include <nlohmann/json.hpp>

#include "api/render_findings.h"

namespace wavecnt {
namespace {

using Json = nlohmann::ordered_json;

Json OrNull(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json ToJson(const Remark& remark, const char* message_key) {
  return {{"path", remark.path}, {"line", remark.line}, {message_key, remark.message}};
}

Json ToJson(const ReportedFinding& finding) {
  Json json = {{"rule", RuleName(finding.rule)},
               {"severity", SeverityName(finding.severity)},
               {"hazard", OrNull(finding.hazard)},
               {"function", finding.function},
               {"path", finding.place.path},
               {"line", finding.place.line},
               {"column", finding.place.column},
               {"address", finding.address},
               {"message", finding.place.message},
               {"producer", finding.producer ? ToJson(*finding.producer, "message") : Json()},
               {"route", Json::array()},
               {"expansions", Json::array()},
               {"fix", OrNull(finding.fix)}};
  if (finding.severity == Severity::kPerf) {
    json["cycles"] = finding.cost ? Json(finding.cost->cycles) : Json();
    json["per_iteration"] = finding.cost && finding.cost->per_iteration;
  }
  for (const auto& [first, last] : finding.route) json["route"].push_back({{"first_line", first}, {"last_line", last}});
  for (const Remark& use : finding.expansions) json["expansions"].push_back(ToJson(use, "name"));
  return json;
}

}  // namespace

std::string FindingsJson(const std::vector<FileReport>& files, const std::vector<std::string>& errors) {
  Json json = {{"schema_version", 1}, {"files", Json::array()}, {"errors", errors}};
  for (const FileReport& file : files) {
    Json findings = Json::array();
    for (const ReportedFinding& finding : file.findings) findings.push_back(ToJson(finding));
    json["files"].push_back({{"path", file.path},
                             {"target", file.target},
                             {"functions", file.functions},
                             {"instructions", file.instructions},
                             {"notes", file.notes},
                             {"findings", std::move(findings)}});
  }
  return json.dump(1, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace wavecnt
