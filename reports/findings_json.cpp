#include "reports/findings_json.h"

#include <fmt/format.h>

#include <utility>

#include "reports/json_pieces.h"
#include "reports/render_findings.h"

namespace wavecnt::inline reports {
namespace {

Json OrNull(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json OrNull(uint32_t number) { return number == 0 ? Json() : Json(number); }

Json ToJson(const SourceLine& line) {
  return {{"path", line.path}, {"line", line.line}, {"column", OrNull(line.column)}};
}

Json SourceOf(const Remark& remark) {
  if (!remark.origin) return nullptr;
  Json json = ToJson(*remark.origin);
  for (const SourceLine& call : remark.origin->inlined_at) json["inlined_at"].push_back(ToJson(call));
  return json;
}

Json RemarkJson(const Remark& remark) {
  return {{"path", LineOf(remark).path},
          {"line", OrNull(LineOf(remark).line)},
          {"address", remark.address.value_or(0)},
          {"instruction", remark.instruction},
          {"source", SourceOf(remark)},
          {"message", remark.message}};
}

}  // namespace

Json FindingJson(const FileReport& file, const ReportedFinding& finding) {
  const SourceLine place = LineOf(finding.place);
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
               {"producer", finding.producer ? RemarkJson(*finding.producer) : Json()},
               {"route", Json::array()},
               {"cycles_apart", finding.cycles_apart ? Json(*finding.cycles_apart) : Json()},
               {"margin_cycles", finding.margin_cycles ? Json(*finding.margin_cycles) : Json()},
               {"expansions", Json::array()},
               {"fix", OrNull(finding.fix)},
               {"help", Json::array()},
               {"edits", Json::array()},
               {"launch", finding.shown_by ? Json(finding.shown_by->options) : Json()},
               {"made_up", finding.shown_by ? OrNull(finding.shown_by->made_up) : Json()},
               {"workgroup", finding.shown_by ? Json(finding.shown_by->workgroup) : Json()}};
  for (const Remark& help : finding.help) json["help"].push_back(RemarkJson(help));
  for (const TextEdit& edit : finding.edits) {
    json["edits"].push_back({{"line", edit.begin.line},
                             {"column", edit.begin.column},
                             {"end_line", edit.end.line},
                             {"end_column", edit.end.column},
                             {"text", edit.text}});
  }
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

namespace {

Json ToJson(const LdsCoverage& lds) {
  Json gaps = Json::array();
  Json assumptions = Json::array();
  for (const LdsCoverage::Assumption& assumption : lds.assumptions) {
    if (gaps.empty() || gaps.back()["function"] != assumption.function)
      gaps.push_back({{"function", assumption.function}, {"reason", assumption.reason}});
    assumptions.push_back({{"function", assumption.function},
                           {"kind", assumption.kind},
                           {"reason", assumption.reason},
                           {"help", OrNull(assumption.help)}});
  }
  return {{"accesses", lds.accesses},
          {"resolved", lds.resolved},
          {"complete", lds.is_complete()},
          {"gaps", gaps},
          {"assumptions", assumptions}};
}

Json ToJson(const ExecutionReport& run) {
  Json corruptions = Json::array();
  for (const CorruptedBuffer& corrupted : run.corruptions)
    corruptions.push_back(
        {{"buffer", corrupted.buffer}, {"bytes", corrupted.bytes}, {"first_byte", corrupted.first_byte}});
  Json saved = Json::array();
  for (const SavedBuffer& buffer : run.saved) saved.push_back({{"buffer", buffer.buffer}, {"path", buffer.path}});
  return {{"kernel", run.kernel},
          {"grid", run.grid},
          {"workgroup_size", run.shape},
          {"lds", run.dynamic_lds_bytes},
          {"schedule", run.schedule},
          {"seed", run.seed ? Json(*run.seed) : Json()},
          {"checked", run.is_checked},
          {"finished", run.is_finished},
          {"workgroups", run.workgroups},
          {"instructions", run.instructions},
          {"defaults", run.defaults},
          {"zero_arguments", run.zero_arguments},
          {"null_pointers", run.null_pointers},
          {"inexact", run.inexact},
          {"corruptions", corruptions},
          {"saved", saved}};
}

class JsonPieces : public FindingsWriter {
 public:
  explicit JsonPieces(TextSink sink) : sink_(std::move(sink)) {}

  void Add(const FileReport& file) override {
    Json head = {{"path", file.path},           {"object", OrNull(file.object)},     {"target", file.target},
                 {"functions", file.functions}, {"instructions", file.instructions}, {"unreached", file.unreached},
                 {"baselined", file.baselined}, {"disputed", CountDisputed(file)},   {"lds", ToJson(file.lds)},
                 {"notes", file.notes}};
    if (file.run) {
      head.erase("lds");  // A run proves nothing.
      head["run"] = ToJson(*file.run);
    }
    if (!has_files_) Open();
    sink_(Element(OpenArray(head, "findings", 2), !std::exchange(has_files_, true), 2));
    for (const ReportedFinding& finding : file.findings)
      sink_(Element(Dump(FindingJson(file, finding), 4), &finding == file.findings.data(), 4));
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

}  // namespace wavecnt::inline reports
