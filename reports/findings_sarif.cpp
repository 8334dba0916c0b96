// SARIF 2.1.0, with what GitHub's code scanning also requires: a region in every location, and help for every rule.
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "reports/baseline.h"
#include "reports/finding_text.h"
#include "reports/json_pieces.h"
#include "reports/render_findings.h"
#include "reports/rule_text.h"
#include "support/scan.h"

namespace wavecnt::inline reports {
namespace {

// GitHub keeps 5,000 results of a run and 100 locations of a result, and refuses a file of over 10 MB.
constexpr size_t kMostResults = 5'000;
constexpr size_t kMostLocations = 100;
constexpr size_t kMostResultBytes = 9'000'000;
constexpr size_t kMostErrors = 200;

// "](" would make a link, and a brace a placeholder.
Json Message(std::string_view text) {
  std::string escaped;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '(' && at > 0 && text[at - 1] == ']') escaped += ' ';
    escaped.append(text[at] == '{' || text[at] == '}' ? 2 : 1, text[at]);
  }
  return {{"text", escaped}};
}

std::string_view LevelOf(Severity severity) { return severity >= Severity::kWarning ? SeverityName(severity) : "note"; }

// Relative to the working directory, which in CI is the checkout, if the file lies within it.
Json Artifact(const std::string& path) {
  std::error_code ignored;
  const std::filesystem::path absolute = std::filesystem::absolute(path, ignored).lexically_normal();
  const std::string relative = absolute.lexically_relative(std::filesystem::current_path(ignored));
  const bool is_within = !relative.starts_with("../");
  std::string uri = is_within ? "" : "file://";
  for (const char c : is_within ? relative : absolute.string()) {
    const bool is_plain = (IsNameCharacter(c) && c != '$') || c == '/' || c == '-';
    uri += is_plain ? std::string(1, c) : fmt::format("%{:02X}", static_cast<unsigned char>(c));
  }
  return {{"uri", uri}};
}

Json Location(const std::string& path, Json region) {
  return {{"physicalLocation", {{"artifactLocation", Artifact(path)}, {"region", std::move(region)}}}};
}

Json Location(const SourceLine& origin) { return Location(origin.path, {{"startLine", origin.line}}); }

// A finding in a binary is shown on its source line where that is known.
Json Location(const Remark& remark) {
  if (remark.line != 0) return Location(remark.path, {{"startLine", remark.line}});
  if (remark.origin) return Location(*remark.origin);
  Json location = Location(remark.path, {{"startLine", 1}});
  if (remark.address) location["physicalLocation"]["address"] = {{"absoluteAddress", *remark.address}};
  return location;
}

Json MainLocation(const ReportedFinding& finding) {
  Json location = Location(finding.place);
  if (finding.place.line != 0) {
    Json& region = location["physicalLocation"]["region"];
    const std::string_view line = finding.source_line;
    region["startColumn"] = CountCharacters(line.substr(0, finding.highlight_begin)) + 1;
    region["endColumn"] = CountCharacters(line.substr(0, finding.highlight_begin + finding.highlight_length)) + 1;
  }
  if (finding.place.address) location["logicalLocations"].push_back({{"name", finding.function}, {"kind", "function"}});
  return location;
}

Json RelatedLocations(const ReportedFinding& finding) {
  Json related = Json::array();
  const auto add = [&](Json location, std::string_view message) {
    if (related.size() + 1 == kMostLocations) return;
    location["id"] = related.size() + 1;
    location["message"] = Message(message);
    related.push_back(std::move(location));
  };
  if (finding.producer) add(Location(*finding.producer), finding.producer->message);
  for (const Remark& use : finding.expansions) add(Location(use), ExpansionMessage(use));
  // A binary's own location is already its line of source.
  const auto add_source = [&](const Remark& of, std::string_view subject, bool is_located) {
    const auto notes = SourceNotes(of);
    for (size_t index = of.line == 0 && is_located ? 1 : 0; index < notes.size(); ++index)
      add(Location(notes[index].first), fmt::format("{}{}", subject, notes[index].second));
  };
  add_source(finding.place, "", true);
  if (finding.producer) add_source(*finding.producer, "the producer is ", true);
  if (!finding.help.empty() && finding.help.front().address != finding.place.address)
    add_source(finding.help.front(), "the place to change is ", false);
  return related;
}

Json Fix(const FileReport& file, const ReportedFinding& finding) {
  Json change = {{"artifactLocation", Artifact(file.path)}};
  for (const TextEdit& edit : finding.edits) {
    const Json region = {{"startLine", edit.begin.line},
                         {"startColumn", edit.begin.column},
                         {"endLine", edit.end.line},
                         {"endColumn", edit.end.column}};
    change["replacements"].push_back({{"deletedRegion", region}, {"insertedContent", {{"text", edit.text}}}});
  }
  std::vector<std::string_view> steps;
  steps.reserve(finding.help.size());
  for (const Remark& help : finding.help) steps.push_back(help.message);
  return {{"description", Message(steps.empty() ? finding.place.message : fmt::format("{}", fmt::join(steps, "; ")))},
          {"artifactChanges", Json::array({change})}};
}

Json Result(const FileReport& file, const ReportedFinding& finding, int occurrence) {
  std::string text = FullMessage(finding);
  if (file.is_binary && finding.place.address) {
    text += fmt::format(", at {:#x} in {} for {}: {}", finding.place.address.value_or(0), finding.function, file.target,
                        finding.place.instruction);
  }
  if (!finding.fix.empty()) text += ". It needs: " + finding.fix;
  Json message = Message(text);
  if (finding.producer) message["text"].get_ref<std::string&>() += ". See [where it starts](1).";
  Json result = {
      {"ruleId", RuleName(finding.rule)},
      {"ruleIndex", Index(finding.rule)},
      {"level", LevelOf(finding.severity)},
      {"message", message},
      {"locations", Json::array({MainLocation(finding)})},
      {"relatedLocations", RelatedLocations(finding)},
      {"properties", {{"evidence", EvidenceName(finding.evidence)}}},
      {"partialFingerprints", {{"wavecnt/v1", fmt::format("{}:{}", Fingerprint(file, finding), occurrence)}}}};
  if (finding.margin_cycles) result["properties"]["margin_cycles"] = *finding.margin_cycles;
  if (finding.shown_by) result["properties"]["launch"] = finding.shown_by->options;
  if (finding.shown_by && !finding.shown_by->made_up.empty())
    result["properties"]["made_up"] = finding.shown_by->made_up;
  if (!finding.edits.empty()) result["fixes"].push_back(Fix(file, finding));
  return result;
}

Json Driver() {
  Json driver = {{"name", "wavecnt"}, {"semanticVersion", WAVECNT_VERSION}};
  for (const Rule rule : kAllRules) {
    const RuleText text = TextOfRule(rule);
    const std::string level = text.severity.substr(0, text.severity.find_first_of(" ,."));
    driver["rules"].push_back({{"id", RuleName(rule)},
                               {"shortDescription", Message(text.title)},
                               {"fullDescription", Message(text.cause)},
                               {"help", Message(text.cure)},
                               {"defaultConfiguration", {{"level", level == "perf" ? "note" : level}}}});
  }
  return driver;
}

class Sarif : public FindingsWriter {
 public:
  explicit Sarif(TextSink sink) : sink_(std::move(sink)) {}

  void Add(const FileReport& file) override {
    if (std::exchange(path_, file.path) != file.path) occurrences_.clear();
    std::set<const ReportedFinding*> leaders;
    for (const std::vector<const ReportedFinding*>& group : Groups(file)) leaders.insert(group.front());
    for (const ReportedFinding& finding : file.findings) {
      const int occurrence = ++occurrences_[Fingerprint(file, finding)];
      ++left_out_[finding.rule];
      const Rank rank = {-static_cast<int>(finding.severity), !leaders.contains(&finding), UrgencyOf(finding),
                         added_++};
      if (least_dropped_ && rank > *least_dropped_) continue;
      const Kept& kept = kept_[rank] = {finding.rule, Dump(Result(file, finding, occurrence), 4)};
      bytes_ += kept.text.size();
      while (kept_.size() > kMostResults || bytes_ > kMostResultBytes) {
        const auto last = kept_.extract(std::prev(kept_.end()));
        bytes_ -= last.mapped().text.size();
        least_dropped_ = last.key();
      }
    }
  }

  std::string Finish(const std::vector<std::string>& errors) override {
    std::map<size_t, const Kept*> in_order;
    for (const auto& [rank, kept] : kept_) {
      in_order[std::get<size_t>(rank)] = &kept;
      --left_out_[kept.rule];
    }
    const std::string omission = Omission();
    Json invocation = {{"executionSuccessful", errors.empty()}};
    const auto notify = [&](std::string_view level, const std::string& text) {
      invocation["toolExecutionNotifications"].push_back({{"level", level}, {"message", Message(text)}});
    };
    for (size_t index = 0; index < std::min(errors.size(), kMostErrors); ++index) notify("error", errors[index]);
    if (errors.size() > kMostErrors)
      notify("error", Counted(errors.size() - kMostErrors, "more input") + " could not be read");
    if (!omission.empty()) notify("warning", omission);
    const Json run = {{"tool", {{"driver", Driver()}}},
                      {"invocations", Json::array({invocation})},
                      {"columnKind", "unicodeCodePoints"}};
    sink_(OpenArray({{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"}, {"version", "2.1.0"}}, "runs", 0));
    sink_(Element(OpenArray(run, "results", 2), true, 2));
    for (const auto& [index, kept] : in_order) sink_(Element(kept->text, index == in_order.begin()->first, 4));
    sink_(CloseArray(in_order.empty(), 2) + NewLine(2) + "}" + CloseArray(false, 0) + "\n}\n");
    return omission;
  }

 private:
  // The lowest ranks are kept: by severity, then one of each group before any second, then by urgency, then in order.
  using Rank = std::tuple<int, bool, Urgency, size_t>;

  struct Kept {
    Rule rule = Rule::kUnchecked;
    std::string text;
  };

  std::string Omission() const {
    if (kept_.size() == added_) return "";
    std::vector<std::string> counts;
    for (const auto& [rule, count] : left_out_) {
      if (count > 0) counts.push_back(fmt::format("{} {}", count, RuleName(rule)));
    }
    return fmt::format(
        "to stay within GitHub's limits, this SARIF has the {} most serious of {} findings. It leaves out {}; "
        "--format json has them all",
        kept_.size(), added_, fmt::join(counts, ", "));
  }

  TextSink sink_;
  std::string path_;
  std::map<std::string, int> occurrences_;  // Of each fingerprint in that file.
  std::map<Rank, Kept> kept_;
  std::optional<Rank> least_dropped_;
  std::map<Rule, size_t> left_out_;
  size_t added_ = 0;
  size_t bytes_ = 0;
};

}  // namespace

std::unique_ptr<FindingsWriter> SarifWriter(TextSink sink) { return std::make_unique<Sarif>(std::move(sink)); }

}  // namespace wavecnt::inline reports
