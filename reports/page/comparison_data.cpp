#include "reports/page/comparison_data.h"

#include <fmt/format.h>

#include <array>
#include <ranges>

#include "kernel/wording.h"
#include "reports/finding_text.h"
#include "reports/page/listing_data.h"

namespace wavecnt::inline reports {
namespace {

const char* StyleOfTone(Tone tone) {
  constexpr std::array kStyles = {"error", "warning", "slower", "faster", ""};
  return kStyles[Index(tone)];
}

PageJson ChangesData(const std::vector<Change>& changes, const PageRows& row_of) {
  PageJson json = PageJson::array();
  for (const Change& change : changes) {
    json.push_back({{"name", change.name},
                    {"before", change.before},
                    {"after", change.after},
                    {"change", RelativeChange(change)},
                    {"row", row_of(change.before_place)},
                    {"otherPlace", change.after_place ? PageJson(change.after_place->Name()) : PageJson()}});
  }
  return json;
}

PageJson TimeData(const FunctionDiff& function, const Comparison& time, const PageRows& row_of) {
  std::vector<Change> totals = {time.cycles, time.instructions};
  if (time.cycles_for_equal_waves) totals.insert(totals.begin(), *time.cycles_for_equal_waves);
  if (time.microseconds)
    totals.insert(totals.begin(), {"nanoseconds", 1000 * time.microseconds->before, 1000 * time.microseconds->after});
  PageJson caveats = PageJson::array();
  for (const Caveat& caveat : time.caveats) {
    if (caveat.text != ResultsLine(function.results)) caveats.push_back(caveat.text);
  }
  return {{"isSound", time.is_sound() && !function.has_worse_proof() && function.new_findings.findings.empty()},
          {"caveats", std::move(caveats)},
          {"totals", ChangesData(totals, row_of)},
          {"loops", ChangesData(time.loops, row_of)},
          {"stalls", ChangesData(time.stalls, row_of)},
          {"lines", ChangesData(time.lines, row_of)}};
}

PageJson ResultsData(const ComparedResults& results) {
  if (!results.was_run && !results.casts_doubt()) return {};
  return {{"kind", ResultsName(results)},
          {"reason", results.reason},
          {"madeUp", fmt::format("{}", fmt::join(results.made_up, "; "))}};
}

std::string PlaceInOtherVersion(const Remark& remark) {
  return remark.line == 0 ? fmt::format("{:#x}", remark.address.value_or(0))
                          : fmt::format("{}:{}", remark.path, remark.line);
}

PageJson NewFindingData(const ReportedFinding& finding) {
  PageJson json = FindingWords(finding);
  json["row"] = nullptr;
  json["where"] = PlaceInOtherVersion(finding.place);
  json["statement"] = RowText(finding.place.instruction);
  for (const Remark& help : finding.help)
    json["help"].push_back({{"row", nullptr}, {"where", PlaceInOtherVersion(help)}, {"message", help.message}});
  return json;
}

// The line of the old version at which a row of a comparison is shown.
struct RowAnchor {
  uint32_t before = kNowhere;
  bool is_above = false;
};

// An added row stands below the old line before it. But after a label it stands above the next, so that it is seen to
// be inside the loop.
std::vector<RowAnchor> AnchorsOfRows(const FunctionDiff& function) {
  std::vector<RowAnchor> anchors;
  uint32_t next = 0;  // Every old row is there, in order.
  bool follows_label = true;
  for (const ComparedRow& row : function.rows) {
    if (row.before != kNowhere) {
      anchors.push_back({next++});
      follows_label = false;
      continue;
    }
    follows_label = follows_label || !function.after[row.after].label.empty();
    const bool is_above = follows_label && next < function.before.size();
    anchors.push_back({is_above ? next : next - 1, is_above});
  }
  return anchors;
}

// Adds to the comparison's "changes", "findings", "cured" and "leftOut".
void AddFunctionChanges(const FunctionDiff& function, size_t functions, const PageRows& row_of, PageJson& comparison) {
  const std::vector<RowAnchor> anchors = AnchorsOfRows(function);
  const auto row_at = [&](size_t index) {
    return anchors[index].before == kNowhere ? PageJson() : row_of(function.before[anchors[index].before].place);
  };
  const ShownChanges shown = ChooseChanges(function.rows, functions);
  if (!shown.left_out.empty()) comparison["leftOut"].push_back(shown.left_out);
  for (const size_t index : shown.indices) {
    const ComparedRow& row = function.rows[index];
    PageJson change = {{"row", row_at(index)},
                       {"isAbove", anchors[index].is_above},
                       {"kind", KindName(row.kind)},
                       {"urgency", row.urgency()}};
    if (row.before != kNowhere) change["before"] = RowText(function.before[row.before].full_text());
    if (row.after != kNowhere) {
      change["after"] = RowText(function.after[row.after].full_text());
      change["number"] = function.after[row.after].place.Number();
    }
    if (row.before != kNowhere && row.after != kNowhere)
      change["note"] = HiddenDifference(function.before[row.before], function.after[row.after]);
    if (!change["row"].is_null()) comparison["changes"].push_back(std::move(change));
  }
  std::map<uint64_t, size_t> by_new_number;  // A line or an address.
  for (size_t index = 0; index < function.rows.size(); ++index) {
    if (function.rows[index].after == kNowhere) continue;
    const Place& place = function.after[function.rows[index].after].place;
    by_new_number.try_emplace(place.address.value_or(place.line), index);
  }
  for (const ReportedFinding& finding : function.new_findings.findings) {
    PageJson json = NewFindingData(finding);
    const Remark& place = finding.place;
    const auto found = by_new_number.find(place.line == 0 ? place.address.value_or(0) : place.line);
    if (found != by_new_number.end()) json["row"] = row_at(found->second);
    comparison["findings"].push_back(std::move(json));
  }
  for (const ReportedFinding& finding : function.cured_findings.findings) {
    PageJson json = FindingWords(finding);
    json["row"] = row_of.Of(finding.place, {});
    json["where"] = PlaceInOtherVersion(finding.place);
    comparison["cured"].push_back(std::move(json));
  }
}

}  // namespace

ComparisonData::ComparisonData(const DiffReport& diff) : diff_(diff), listed_(ListedOnPage(diff)) {
  for (const FunctionDiff* function : listed_) ranks_.emplace(function, ranks_.size());
  for (const FunctionDiff& function : diff.functions) {
    if (function.time) by_kernel_[function.time->kernel] = &function;
    if (function.presence != FunctionDiff::Presence::kAdded)
      by_name_and_target_.try_emplace({Demangled(function.name), function.target}, &function);
  }
}

const FunctionDiff* ComparisonData::Named(const std::string& name, const std::string& target) const {
  const auto found = by_name_and_target_.find({name, target});
  return found == by_name_and_target_.end() ? nullptr : found->second;
}

PageJson ComparisonData::OfKernel(size_t index, const KernelReport& kernel, const KernelScope& scope,
                                  const PageRows& row_of) {
  const FunctionDiff* own =
      by_kernel_.contains(index) ? by_kernel_.at(index) : Named(scope.functions.front(), kernel.target);
  if (own == nullptr) return {};
  PageJson json = {{"summary", Summary(*own)},
                   {"worst", WorstChange(*own)},
                   {"tone", StyleOfTone(ToneOf(*own))},
                   {"results", ResultsData(own->results)},
                   {"time", own->time ? TimeData(*own, *own->time, row_of) : PageJson()},
                   {"assumptions", GuessLines(diff_, *own)}};
  for (const char* key : {"changes", "findings", "cured", "leftOut"}) json[key] = PageJson::array();
  std::vector<const FunctionDiff*> functions = {own};
  for (const std::string& callee : scope.functions | std::views::drop(1)) {
    const FunctionDiff* function = Named(callee, kernel.target);
    if (function != nullptr && std::ranges::count(functions, function) == 0) functions.push_back(function);
  }
  size_t rank = listed_.size();
  for (const FunctionDiff* function : functions) {
    covered_.insert(function);
    if (ranks_.contains(function)) rank = std::min(rank, ranks_.at(function));
    AddFunctionChanges(*function, listed_.size(), row_of, json);
  }
  json["rank"] = rank;
  json["hasChanged"] = rank < listed_.size();
  return json;
}

PageJson ComparisonData::OfWhole() const {
  PageJson others = PageJson::array();
  for (const FunctionDiff* function : listed_) {
    if (covered_.contains(function)) continue;
    PageJson findings = PageJson::array();
    for (const ReportedFinding& finding : function->new_findings.findings) findings.push_back(NewFindingData(finding));
    others.push_back({{"name", Demangled(function->name)},
                      {"summary", Summary(*function)},
                      {"tone", StyleOfTone(ToneOf(*function))},
                      {"findings", std::move(findings)}});
  }
  return {{"text", Verdict(diff_)},
          {"tone", StyleOfTone(ToneOf(diff_))},
          {"other", diff_.after_path},
          {"others", std::move(others)}};
}

}  // namespace wavecnt::inline reports
