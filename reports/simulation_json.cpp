#include <nlohmann/json.hpp>

#include <cmath>

#include "reports/change_json.h"
#include "reports/collision_text.h"
#include "reports/diff/diff_json.h"
#include "reports/findings_json.h"
#include "reports/json_pieces.h"
#include "reports/own_source.h"
#include "reports/simulation_formats.h"

namespace wavecnt::inline reports {
namespace {

constexpr size_t kLongestListInSummary = 8;

// The keys of a place, and then the others.
Json At(const Place& place, const Json& others = Json::object()) {
  Json json = {{"line", place.line == 0 ? Json() : Json(place.line)}};
  if (place.address) json["address"] = *place.address;
  if (!place.path.empty()) json["path"] = place.path;
  json.update(others);
  return json;
}

Json SourceJson(const SourceLine& source) {
  return {{"path", source.path}, {"line", source.line}, {"column", source.column == 0 ? Json() : Json(source.column)}};
}

Json ToJson(const AdviceReport& advice) {
  Json json = {{"kind", AdviceKindName(advice.kind)},
               {"gain_percent", std::round(10 * advice.gain_percent) / 10},
               {"message", advice.message},
               {"lines", Json::array()},
               {"sources", Json::array()}};
  for (const Place& place : advice.places) {
    if (place.address) json["addresses"].push_back(*place.address);
    if (!place.address && place.path.empty()) json["lines"].push_back(place.line);
  }
  for (const SourceLine& source : advice.sources) json["sources"].push_back(SourceJson(source));
  return json;
}

Json ToJson(const LineReport& line) {
  Json json = At(line.place, {{"text", line.text},
                              {"count", line.count},
                              {"stall_cycles", line.stall_cycles},
                              {"stalls", line.stalls},
                              {"bank_conflict_cycles", line.bank_conflict_cycles}});
  if (line.collision.lanes != 0) json["colliding_lanes"] = CollidingLanes(line.collision);
  if (line.traced_address) json["address"] = *line.traced_address;
  if (line.measured_stall_cycles) json["measured_stall_cycles"] = *line.measured_stall_cycles;
  if (const std::optional<Origin>& origin = line.origin) {
    json["source"] = SourceJson(*origin);
    if (OwnSourceOf(*origin).path != origin->path) json["own_source"] = SourceJson(OwnSourceOf(*origin));
  }
  for (const auto& [awaited, cycles] : Ranked(line.waited_for))
    json["waited_for"].push_back(At(awaited, {{"cycles", cycles}}));
  return json;
}

Json ToJson(const LoopReport& loop) {
  return At(loop.place, {{"label", loop.label},
                         {"depth", loop.depth},
                         {"iterations", loop.iterations},
                         {"cycles_per_iteration", Rounded(loop.cycles_per_iteration)}});
}

Json ToJson(const StaleReport& stale) {
  return At(stale.place, {{"producer", At(stale.producer.value_or(Place()))},
                          {"registers", stale.registers},
                          {"access", stale.written ? "write" : "read"},
                          {"count", stale.count}});
}

Json ToJson(const WarningReport& warning) { return At(warning.place, {{"message", warning.message}}); }

Json ToJson(const LaunchSummary& launch) {
  const auto per_second = [&](double amount) { return std::round(amount / launch.microseconds * 1e6); };
  Json bytes = {{"lds", per_second(launch.lds_bytes)}};
  for (const MemoryLevel level : kCountedLevels) bytes[MemoryLevelName(level)] = per_second(launch.bytes[Index(level)]);
  return {{"device", launch.device},
          {"workgroups", launch.workgroups},
          {"units", launch.units},
          {"rounds", Rounded(launch.rounds)},
          {"sampled", launch.sampled},
          {"cycles", launch.cycles},
          {"clock_mhz", std::round(launch.clock_mhz)},
          {"overhead_microseconds", launch.overhead_microseconds},
          {"flops", std::round(launch.flops)},
          {"tflops", Rounded(launch.flops / launch.microseconds / 1e6)},
          {"bytes_per_second", bytes}};
}

Json ToJson(const MeasuredReport& measured) {
  return {{"cycles", measured.cycles},
          {"wave_cycles", measured.wave_cycles},
          {"stall_cycles", measured.stall_cycles},
          {"clock_mhz", measured.clock_mhz ? Json(std::round(*measured.clock_mhz)) : Json()},
          {"engine", measured.engine},
          {"workgroups", measured.workgroups}};
}

template <typename Item>
Json ToJson(const std::vector<Item>& items) {
  Json json = Json::array();
  for (const Item& item : items) json.push_back(ToJson(item));
  return json;
}

// The heaviest few, in the order that they had.
template <typename Item, typename Weigh>
std::vector<Item> HeaviestFew(const std::vector<Item>& items, const Weigh& weigh) {
  std::vector<Item> kept;
  for (const Item& item : items) {
    kept.push_back(item);
    if (kept.size() > kLongestListInSummary) kept.erase(std::ranges::min_element(kept, {}, weigh));
  }
  return kept;
}

Json KernelJson(const KernelReport& kernel, bool is_summary) {
  const auto cycles_in = [](const LoopReport& loop) {
    return loop.cycles_per_iteration * static_cast<double>(loop.iterations);
  };
  Json pipes;
  for (const auto& [pipe, share] : kernel.pipes) pipes[pipe] = Rounded(share);
  Json json = {{"name", kernel.name},
               {"target", kernel.target},
               {"cycles", kernel.cycles},
               {"instructions", kernel.instructions},
               {"waves", kernel.waves},
               {"simds", kernel.simds},
               {"wave_cycles", kernel.wave_cycles},
               {"issue_cycles", kernel.issue_cycles},
               {"bottleneck", kernel.bottleneck},
               {"advice", ToJson(kernel.advice)},
               {"futile_changes", ToJson(kernel.futile_changes)},
               {"stopped", kernel.stopped.empty() ? Json() : Json(kernel.stopped)},
               {"stale", ToJson(is_summary ? HeaviestFew(kernel.stale, &StaleReport::count) : kernel.stale)},
               {"stalls", kernel.stalls},
               {"pipes", pipes},
               {"loops", ToJson(is_summary ? HeaviestFew(kernel.loops, cycles_in) : kernel.loops)},
               {"assumptions", kernel.assumptions},
               {"warnings", ToJson(kernel.warnings)}};
  if (const std::optional<OccupancySummary>& occupancy = kernel.occupancy)
    json["occupancy"] = {{"waves_per_simd", occupancy->waves_per_simd},
                         {"workgroups", occupancy->workgroups},
                         {"limit", occupancy->limit}};
  if (kernel.launch) {
    json["microseconds"] = Rounded(kernel.launch->microseconds);
    json["launch"] = ToJson(*kernel.launch);
  }
  if (!kernel.failure.empty()) json["failure"] = kernel.failure;
  if (kernel.measured) json["measured"] = ToJson(*kernel.measured);
  if (!is_summary) json["lines"] = ToJson(kernel.lines);
  return json;
}

// A function that was not run has no entry in "comparisons", and may still have an error.
Json NewFindingsJson(const DiffReport& diff) {
  Json json = Json::array();
  for (const FunctionDiff* function : MostChangedFirst(diff)) {
    for (const ReportedFinding& finding : function->new_findings.findings)
      json.push_back(FindingJson(function->new_findings, finding));
  }
  return json;
}

Json ComparisonsJson(const DiffReport& diff) {
  Json json = Json::array();
  for (const FunctionDiff* function : TimedInOrder(diff)) {
    json.push_back(FunctionDiffJson(*function));
    if (function->time) json.back()["name"] = function->time->name;  // As in "kernels".
    json.back()["other"] = diff.after_path;
  }
  return json;
}

}  // namespace

std::string SimulationJson(const std::vector<KernelReport>& kernels, const DiffReport* diff, bool is_summary) {
  Json json = {{"schema_version", 1}};
  if (is_summary) json["summary"] = true;
  if (diff != nullptr) {
    AddVerdict(*diff, json);
    json["new_findings"] = NewFindingsJson(*diff);
  }
  json["kernels"] = Json::array();
  for (const KernelReport& kernel : kernels) {
    json["kernels"].push_back(KernelJson(kernel, is_summary));
    if (AreFromSeveralFiles(kernels)) json["kernels"].back()["path"] = kernel.path;
  }
  if (diff != nullptr) json["comparisons"] = ComparisonsJson(*diff);
  return json.dump(1, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace wavecnt::inline reports
