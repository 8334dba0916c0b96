// What there is much of is in arrays, which have no keys to repeat.
#include "reports/page/page_data.h"

#include <fmt/core.h>

#include <algorithm>

#include "kernel/wording.h"
#include "reports/collision_text.h"
#include "reports/launch_text.h"
#include "reports/page/comparison_data.h"
#include "reports/page/listing_data.h"

namespace wavecnt::inline reports {
namespace {

// Each is [row, count, [[activity, cycles]...], [[awaited row, cycles]...], conflict cycles, measured stalls, the lanes
// that collide], with the most cycles first.
PageJson LinesData(const KernelReport& kernel, const PageRows& row_of) {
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

PageJson AdviceData(const std::vector<AdviceReport>& changes, const PageRows& row_of) {
  PageJson json = PageJson::array();
  for (const AdviceReport& change : changes) {
    std::vector<PageJson> rows;
    for (const Place& place : change.places) {
      if (PageJson row = row_of(place); !row.is_null()) rows.push_back(std::move(row));
    }
    std::vector<std::string> sources;
    sources.reserve(change.sources.size());
    for (const SourceLine& source : change.sources) sources.push_back(fmt::format("{}:{}", source.path, source.line));
    json.push_back({{"kind", AdviceKindName(change.kind)},
                    {"gain", change.gain_percent},
                    {"message", change.message},
                    {"rows", rows},
                    {"sources", sources}});
  }
  return json;
}

PageJson KernelData(const KernelReport& kernel, const PageRows& row_of) {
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
    warnings.push_back({{"row", row_of(warning.place)}, {"message", warning.message}});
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
          {"advice", AdviceData(kernel.advice, row_of)},
          {"futileChanges", AdviceData(kernel.futile_changes, row_of)},
          {"microseconds", kernel.launch ? PageJson(kernel.launch->microseconds) : PageJson()},
          {"launch", LaunchLines(kernel)},
          {"measuredCycles", kernel.measured ? PageJson(kernel.measured->cycles) : PageJson()},
          {"measuredWaveCycles", kernel.measured ? PageJson(kernel.measured->wave_cycles) : PageJson()},
          {"stopped", kernel.stopped},
          {"assumptions", kernel.assumptions},
          {"activities", kernel.timeline.activities},
          {"loops", std::move(loops)},
          {"stale", std::move(stale)},
          {"warnings", std::move(warnings)},
          {"lines", LinesData(kernel, row_of)},
          {"timeline", TimelineData(kernel.timeline)}};
}

}  // namespace

std::string PageData(const SimulateReport& report, const DiffReport* diff) {
  PageJson listings = PageJson::array();
  PageJson kernels = PageJson::array();
  std::optional<ComparisonData> comparison;
  if (diff != nullptr) comparison.emplace(*diff);
  for (const CodeView& view : report.code_views) {
    const PageRows row_of(view);
    for (const KernelScope& scope : view.kernels) {
      PageJson kernel = KernelData(report.kernels[kernels.size()], row_of);
      kernel["listing"] = listings.size();
      kernel["functions"] = scope.functions;
      for (const auto& [first, last] : scope.extents) kernel["extents"].push_back({row_of(first), row_of(last)});
      if (comparison)
        kernel["comparison"] = comparison->OfKernel(kernels.size(), report.kernels[kernels.size()], scope, row_of);
      kernels.push_back(std::move(kernel));
    }
    listings.push_back(ListingData(view, row_of));
  }
  const PageJson data = {{"listings", std::move(listings)},
                         {"kernels", std::move(kernels)},
                         {"verdict", comparison ? comparison->OfWhole() : PageJson()}};
  return data.dump(-1, ' ', false, PageJson::error_handler_t::replace);
}

}  // namespace wavecnt::inline reports
