#include <nlohmann/json.hpp>

#include "reports/render_findings.h"

namespace wavecnt {
namespace {

using Json = nlohmann::ordered_json;

Json OrNull(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json OrNull(uint32_t number) { return number == 0 ? Json() : Json(number); }

// A binary's only lines are those of its source.
Origin LineOf(const Remark& remark) {
  return remark.line == 0 && remark.origin ? *remark.origin : Origin{remark.path, remark.line, remark.column};
}

Json SourceOf(const Remark& remark) {
  if (!remark.origin) return nullptr;
  return {{"path", remark.origin->path}, {"line", remark.origin->line}, {"column", OrNull(remark.origin->column)}};
}

Json ProducerJson(const Remark& producer) {
  return {{"path", LineOf(producer).path},
          {"line", OrNull(LineOf(producer).line)},
          {"address", producer.address.value_or(0)},
          {"instruction", producer.instruction},
          {"source", SourceOf(producer)},
          {"message", producer.message}};
}

Json ToJson(const ReportedFinding& finding) {
  const Origin place = LineOf(finding.place);
  Json json = {{"rule", RuleName(finding.rule)},
               {"severity", SeverityName(finding.severity)},
               {"hazard", OrNull(finding.hazard)},
               {"function", finding.function},
               {"path", place.path},
               {"line", OrNull(place.line)},
               {"column", OrNull(place.column)},
               {"address", finding.place.address.value_or(0)},
               {"offset", finding.offset ? Json(*finding.offset) : Json()},
               {"instruction", finding.place.instruction},
               {"source", SourceOf(finding.place)},
               {"message", finding.place.message},
               {"producer", finding.producer ? ProducerJson(*finding.producer) : Json()},
               {"route", Json::array()},
               {"expansions", Json::array()},
               {"fix", OrNull(finding.fix)}};
  if (finding.severity == Severity::kPerf) {
    json["cycles"] = finding.cost ? Json(finding.cost->cycles) : Json();
    json["per_iteration"] = finding.cost && finding.cost->per_iteration;
  }
  for (const RouteStretch& stretch : finding.route) {
    json["route"].push_back({{"first_line", OrNull(stretch.first_line)},
                             {"last_line", OrNull(stretch.last_line)},
                             {"first_address", stretch.first_address},
                             {"last_address", stretch.last_address}});
  }
  for (const Remark& use : finding.expansions) {
    json["expansions"].push_back({{"path", use.path}, {"line", use.line}, {"name", use.message}});
  }
  return json;
}

}  // namespace

std::string FindingsJson(const std::vector<FileReport>& files, const std::vector<std::string>& errors) {
  Json json = {{"schema_version", 1}, {"files", Json::array()}, {"errors", errors}};
  for (const FileReport& file : files) {
    Json findings = Json::array();
    for (const ReportedFinding& finding : file.findings) findings.push_back(ToJson(finding));
    json["files"].push_back({{"path", file.path},
                             {"object", OrNull(file.object)},
                             {"target", file.target},
                             {"functions", file.functions},
                             {"instructions", file.instructions},
                             {"unreached", file.unreached},
                             {"baselined", file.baselined},
                             {"notes", file.notes},
                             {"findings", std::move(findings)}});
  }
  return json.dump(1, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace wavecnt
