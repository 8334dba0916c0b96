// A place is the number of its row in the view. What there is much of is in arrays, which have no keys to repeat.
#include "reports/page/page_data.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>

#include "kernel/wording.h"
#include "reports/collision_text.h"
#include "reports/diff/diff_report.h"
#include "reports/finding_text.h"
#include "reports/launch_text.h"

namespace wavecnt::inline reports {
namespace {

using PageJson = nlohmann::json;

constexpr size_t kLongestRow = 1000;

class Rows {
 public:
  explicit Rows(const CodeView& view) : main_path_(view.path) {
    for (size_t row = 0; row < view.rows.size(); ++row) {
      const std::optional<Place>& place = view.rows[row].place;
      if (place) rows_.emplace(*place, row);
      if (place && place->address) by_address_.emplace(*place->address, row);
    }
  }

  PageJson operator()(const std::optional<Place>& place) const {
    const auto found = place ? rows_.find(*place) : rows_.end();
    return found == rows_.end() ? PageJson() : PageJson(found->second);
  }

  // The sections of an unlinked binary share addresses, so the row that is nearest to `near` is taken.
  PageJson Of(const Remark& remark, const PageJson& near) const {
    if (remark.line != 0)
      return (*this)(Place{.path = remark.path == main_path_ ? "" : remark.path, .line = remark.line});
    const auto [first, last] = by_address_.equal_range(remark.address.value_or(UINT64_MAX));
    const auto found = std::ranges::min_element(first, last, {}, [&](const auto& entry) {
      return std::abs(static_cast<int64_t>(entry.second) - (near.is_null() ? 0 : near.get<int64_t>()));
    });
    return found == last ? PageJson() : PageJson(found->second);
  }

 private:
  std::string main_path_;
  std::map<Place, size_t> rows_;
  std::multimap<uint64_t, size_t> by_address_;
};

PageJson FindingData(const ViewedFinding& listed, const Rows& row_of) {
  const ReportedFinding& finding = listed.finding;
  const PageJson row = row_of(listed.place);
  const auto remark_data = [&](const Remark& remark, const std::string& message) {
    return PageJson{{"row", row_of.Of(remark, row)},
                    {"where", fmt::format("line {} of {}", remark.line, remark.path)},
                    {"message", message}};
  };
  PageJson json = {{"row", row},
                   {"function", finding.function},
                   {"severity", SeverityName(finding.severity)},
                   {"rule", RuleName(finding.rule)},
                   {"message", finding.cost ? finding.place.message : FullMessage(finding)},
                   {"producer", row_of(listed.producer)},
                   {"producerNote", finding.producer ? finding.producer->message : ""},
                   {"fix", finding.fix}};
  if (!listed.substituted.empty()) json["statement"] = listed.substituted;
  if (!listed.producer_substituted.empty()) json["producerStatement"] = listed.producer_substituted;
  for (const Remark& use : finding.expansions) json["uses"].push_back(remark_data(use, ExpansionMessage(use)));
  for (const Remark& help : finding.help) json["help"].push_back(remark_data(help, help.message));
  if (finding.cost) json["cost"] = {{"cycles", finding.cost->cycles}, {"perIteration", finding.cost->per_iteration}};
  return json;
}

PageJson CodeViewData(const CodeView& view, const Rows& row_of) {
  PageJson texts = PageJson::array();
  PageJson numbers = PageJson::array();
  PageJson origins = PageJson::array();
  PageJson origin_names = PageJson::array({""});
  std::map<std::string, size_t> origin_numbers = {{"", 0}};
  PageJson targets = PageJson::array();
  PageJson included = PageJson::array();
  for (const CodeRow& row : view.rows) {
    if (const PageJson target = row_of(row.target); !target.is_null()) targets.push_back({texts.size(), target});
    if (row.place && !row.place->address && row.place->line == 1 && !row.place->path.empty())
      included.push_back({texts.size(), row.place->path});
    const std::string origin = row.origin ? row.origin->path + ":" + std::to_string(row.origin->line) : "";
    const auto [known, is_new] = origin_numbers.try_emplace(origin, origin_numbers.size());
    if (is_new) origin_names.push_back(origin);
    origins.push_back(known->second);
    texts.push_back(row.text.size() > kLongestRow ? row.text.substr(0, kLongestRow) + "..." : row.text);
    numbers.push_back(!row.place           ? PageJson()
                      : row.place->address ? PageJson(row.place->Number())
                                           : PageJson(row.place->line));
  }
  PageJson findings = PageJson::array();
  for (const ViewedFinding& finding : view.findings) findings.push_back(FindingData(finding, row_of));
  return {{"texts", std::move(texts)},      {"numbers", std::move(numbers)},
          {"origins", std::move(origins)},  {"originNames", std::move(origin_names)},
          {"targets", std::move(targets)},  {"included", std::move(included)},
          {"findings", std::move(findings)}};
}

// Each is [row, count, [[activity, cycles]...], [[awaited row, cycles]...], conflict cycles, measured stalls, the lanes
// that collide], with the most cycles first.
PageJson LinesData(const KernelReport& kernel, const Rows& row_of) {
  const std::vector<std::string>& activities = kernel.timeline.activities;
  PageJson lines = PageJson::array();
  for (const LineReport& line : kernel.lines) {
    PageJson stalls = PageJson::array();
    for (const auto& [cause, cycles] : Ranked(line.stalls))
      stalls.push_back({std::ranges::find(activities, cause) - activities.begin(), cycles});
    PageJson awaited = PageJson::array();
    for (const auto& [place, cycles] : Ranked(line.waited_for)) awaited.push_back({row_of(place), cycles});
    lines.push_back({row_of(line.place), line.count, std::move(stalls), std::move(awaited), line.bank_conflict_cycles,
                     line.measured_stall_cycles ? PageJson(*line.measured_stall_cycles) : PageJson(),
                     CollisionText(line.collision)});
  }
  return lines;
}

// A track's slices are one run of numbers: cycles, line, activity, and again.
PageJson TimelineData(const Timeline& timeline) {
  PageJson tracks = PageJson::array();
  for (const WaveTrack& track : timeline.tracks) {
    std::vector<int64_t> slices;
    for (const Slice& slice : track.slices) slices.insert(slices.end(), {slice.cycles, slice.line, slice.activity});
    tracks.push_back({{"wave", track.wave}, {"start", track.start}, {"exact", track.exact}, {"slices", slices}});
  }
  return {{"window", timeline.window}, {"notes", timeline.notes}, {"tracks", std::move(tracks)}};
}

PageJson KernelData(const KernelReport& kernel, const Rows& row_of) {
  PageJson loops = PageJson::array();
  for (const LoopReport& loop : kernel.loops) {
    loops.push_back({{"label", loop.label},
                     {"row", row_of(loop.place)},
                     {"depth", loop.depth},
                     {"iterations", loop.iterations},
                     {"cycles", loop.cycles_per_iteration}});
  }
  PageJson stale = PageJson::array();
  for (const StaleReport& access : kernel.stale) {
    stale.push_back(
        {{"row", row_of(access.place)}, {"producer", row_of(access.producer)}, {"message", access.Message()}});
  }
  PageJson warnings = PageJson::array();
  for (const WarningReport& warning : kernel.warnings)
    warnings.push_back({{"row", row_of(warning.place)}, {"producer", nullptr}, {"message", warning.message}});
  PageJson advice = PageJson::array();
  for (const AdviceReport& change : kernel.advice) {
    advice.push_back({{"gain", change.gain_percent},
                      {"message", change.message},
                      {"row", change.places.empty() ? PageJson() : PageJson(row_of(change.places.front()))}});
  }
  return {{"name", Demangled(kernel.name)},
          {"path", kernel.path},
          {"target", kernel.target},
          {"waves", kernel.waves},
          {"simds", kernel.simds},
          {"cycles", kernel.cycles},
          {"instructions", kernel.instructions},
          {"waveCycles", kernel.wave_cycles},
          {"issueCycles", kernel.issue_cycles},
          {"stalls", Ranked(kernel.stalls)},
          {"pipes", kernel.pipes},
          {"bottleneck", kernel.bottleneck},
          {"advice", std::move(advice)},
          {"microseconds", kernel.launch ? PageJson(kernel.launch->microseconds) : PageJson()},
          {"launch", LaunchLines(kernel)},
          {"measuredCycles", kernel.measured ? PageJson(kernel.measured->cycles) : PageJson()},
          {"stopped", kernel.stopped},
          {"assumptions", kernel.assumptions},
          {"activities", kernel.timeline.activities},
          {"loops", std::move(loops)},
          {"stale", std::move(stale)},
          {"warnings", std::move(warnings)},
          {"lines", LinesData(kernel, row_of)},
          {"timeline", TimelineData(kernel.timeline)}};
}

PageJson ChangesData(const std::vector<Change>& changes, const Rows& row_of) {
  PageJson json = PageJson::array();
  for (const Change& change : changes) {
    json.push_back({{"name", change.name},
                    {"before", change.before},
                    {"after", change.after},
                    {"change", RelativeChange(change)},
                    {"row", row_of(change.before_place)},
                    {"otherPlace", change.after_place ? PageJson(change.after_place->Name()) : PageJson()},
                    {"otherName", change.after_name}});
  }
  return json;
}

PageJson VerdictData(const DiffReport& diff) {
  constexpr std::array kTones = {"error", "warning", "slower", "faster", ""};
  PageJson findings = PageJson::array();
  for (const FunctionDiff* function : MostChangedFirst(diff)) {
    for (const ReportedFinding& finding : function->new_findings.findings) {
      const Remark& place = finding.place;
      findings.push_back(
          {{"severity", SeverityName(finding.severity)},
           {"rule", RuleName(finding.rule)},
           {"where", place.line == 0 ? fmt::format("{:#x} in {}", place.address.value_or(0), finding.function)
                                     : fmt::format("{}:{}", place.path, place.line)},
           {"message", FullMessage(finding)},
           {"statement", place.instruction}});
    }
  }
  return {{"text", Verdict(diff)}, {"tone", kTones[Index(ToneOf(diff))]}, {"findings", std::move(findings)}};
}

PageJson ComparisonData(const DiffReport& diff, const FunctionDiff& function, const Comparison& comparison,
                        const Rows& row_of) {
  std::vector<Change> totals = {comparison.cycles, comparison.instructions};
  if (comparison.cycles_for_equal_waves) totals.insert(totals.begin(), *comparison.cycles_for_equal_waves);
  if (const std::optional<Change>& time = comparison.microseconds)
    totals.insert(totals.begin(), {"nanoseconds", 1000 * time->before, 1000 * time->after});
  PageJson caveats = PageJson::array();
  for (const Caveat& caveat : comparison.caveats) caveats.push_back(caveat.text);
  return {{"other", diff.after_path},
          {"summary", Summary(function)},
          {"isSound", comparison.is_sound() && !function.has_worse_proof() && function.new_findings.findings.empty()},
          {"caveats", std::move(caveats)},
          {"assumptions", AssumptionLines(diff, function)},
          {"totals", ChangesData(totals, row_of)},
          {"loops", ChangesData(comparison.loops, row_of)},
          {"stalls", ChangesData(comparison.stalls, row_of)},
          {"lines", ChangesData(comparison.lines, row_of)},
          {"edits", ChangesData(comparison.edits, row_of)}};
}

}  // namespace

std::string PageData(const SimulateReport& report, const DiffReport* diff) {
  PageJson listings = PageJson::array();
  PageJson kernels = PageJson::array();
  std::map<size_t, const FunctionDiff*> compared;
  for (size_t index = 0; diff != nullptr && index < diff->functions.size(); ++index) {
    const FunctionDiff& function = diff->functions[index];
    if (function.time) compared[function.time->kernel] = &function;
  }
  for (const CodeView& view : report.code_views) {
    const Rows row_of(view);
    for (const KernelScope& scope : view.kernels) {
      PageJson kernel = KernelData(report.kernels[kernels.size()], row_of);
      kernel["listing"] = listings.size();
      kernel["functions"] = scope.functions;
      kernel["extent"] = {row_of(scope.first), row_of(scope.last)};
      if (const FunctionDiff* function = compared[kernels.size()]; function != nullptr && function->time)
        kernel["comparison"] = ComparisonData(*diff, *function, *function->time, row_of);
      kernels.push_back(std::move(kernel));
    }
    listings.push_back(CodeViewData(view, row_of));
  }
  const PageJson data = {{"listings", std::move(listings)},
                         {"kernels", std::move(kernels)},
                         {"verdict", diff == nullptr ? PageJson() : VerdictData(*diff)}};
  return data.dump(-1, ' ', false, PageJson::error_handler_t::replace);
}

}  // namespace wavecnt::inline reports
