#include <nlohmann/json.hpp>

#include <fmt/format.h>
#include <utility>
#include "reports/json_pieces.h"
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

Json ToJson(const FileReport& file, const ReportedFinding& finding) {
  const Origin place = LineOf(finding.place);
  Json json = {{"rule", RuleName(finding.rule)},
               {"severity", SeverityName(finding.severity)},
               {"hazard", OrNull(finding.hazard)},
               {"evidence", EvidenceName(finding.evidence)},
               {"group", GroupOf(file, finding)},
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
               {"cycles_apart", finding.cycles_apart ? Json(*finding.cycles_apart) : Json()},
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

Json ToJson(const LdsCoverage& lds) {
  Json gaps = Json::array();
  for (const LdsCoverage::Gap& gap : lds.gaps) gaps.push_back({{"function", gap.function}, {"reason", gap.reason}});
  return {{"accesses", lds.accesses}, {"resolved", lds.resolved}, {"complete", gaps.empty()}, {"gaps", gaps}};
}

class JsonPieces : public FindingsWriter {
 public:
  explicit JsonPieces(TextSink sink) : sink_(std::move(sink)) {}

  void Add(const FileReport& file) override {
    const Json head = {
        {"path", file.path},           {"object", OrNull(file.object)},     {"target", file.target},
        {"functions", file.functions}, {"instructions", file.instructions}, {"unreached", file.unreached},
        {"baselined", file.baselined}, {"disputed", CountDisputed(file)},   {"lds", ToJson(file.lds)},
        {"notes", file.notes}};
    if (!has_files_) Open();
    sink_(Element(OpenArray(head, "findings", 2), !std::exchange(has_files_, true), 2));
    for (const ReportedFinding& finding : file.findings)
      sink_(Element(Dump(ToJson(file, finding), 4), &finding == file.findings.data(), 4));
    sink_(CloseArray(file.findings.empty(), 2) + NewLine(2) + "}");
  }

  std::string Finish(const std::vector<std::string>& errors) override {
    if (!has_files_) Open();
    sink_(fmt::format("{},\n \"errors\": {}\n}}\n", CloseArray(!has_files_, 0), Dump(errors, 1)));
    return "";
  }

 private:
  void Open() const { sink_(OpenArray({{"schema_version", 1}}, "files", 0)); }

  TextSink sink_;
  bool has_files_ = false;
};

}  // namespace

std::unique_ptr<FindingsWriter> JsonWriter(TextSink sink) { return std::make_unique<JsonPieces>(std::move(sink)); }

}  // namespace wavecnt
