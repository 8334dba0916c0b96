#include <nlohmann/json.hpp>

#include <cmath>

#include "reports/change_json.h"
#include "reports/collision_text.h"
#include "reports/json_pieces.h"
#include "reports/simulation_formats.h"

namespace wavecnt::inline reports {
namespace {

// The keys of a place, and then the others.
Json At(const Place& place, const Json& others = Json::object()) {
  Json json = {{"line", place.line == 0 ? Json() : Json(place.line)}};
  if (place.address) json["address"] = *place.address;
  if (!place.path.empty()) json["path"] = place.path;
  json.update(others);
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
    json["source"] = {{"path", origin->path},
                      {"line", origin->line},
                      {"column", origin->column == 0 ? Json() : Json(origin->column)}};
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

Json ToJson(const KernelReport& kernel) {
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
               {"stopped", kernel.stopped.empty() ? Json() : Json(kernel.stopped)},
               {"stale", ToJson(kernel.stale)},
               {"stalls", kernel.stalls},
               {"pipes", pipes},
               {"loops", ToJson(kernel.loops)},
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
  if (kernel.measured) json["measured"] = ToJson(*kernel.measured);
  json["lines"] = ToJson(kernel.lines);
  return json;
}

Json ToJson(const Comparison& comparison) {
  Json json = {{"name", comparison.name}, {"target", comparison.target}, {"other", comparison.other_path}};
  AddChanges(comparison, json);
  return json;
}

}  // namespace

std::string SimulationJson(const std::vector<KernelReport>& kernels, const std::vector<Comparison>& comparisons) {
  Json json = {{"schema_version", 1}, {"kernels", Json::array()}};
  for (const KernelReport& kernel : kernels) {
    json["kernels"].push_back(ToJson(kernel));
    if (AreFromSeveralFiles(kernels)) json["kernels"].back()["path"] = kernel.path;
  }
  for (const Comparison& comparison : comparisons) json["comparisons"].push_back(ToJson(comparison));
  return json.dump(1, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace wavecnt::inline reports
