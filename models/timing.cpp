#include "models/timing.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <stdexcept>

#include "support/json_error.h"
#include "support/name_pattern.h"
#include "timing_files.inc"

namespace wavecnt::inline models {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kFormatVersion = 1;
constexpr int64_t kLargestValue = 1 << 24;

constexpr double kLeastBandwidth = 0.01;

template <typename Value>
struct Parameter {
  std::string_view name;
  Value Timing::* member;
};

#define WAVECNT_LIST(name) Parameter<decltype(Timing::name)>{#name, &Timing::name},
constexpr std::array kParameters = {WAVECNT_TIMING_PARAMETERS(WAVECNT_LIST)};
constexpr std::array kBandwidths = {WAVECNT_TIMING_BANDWIDTHS(WAVECNT_LIST)};
#undef WAVECNT_LIST

// Null if there is none.
template <typename Value, size_t kSize>
Value Timing::* MemberNamed(const std::array<Parameter<Value>, kSize>& parameters, std::string_view name) {
  const auto* found = std::ranges::find(parameters, name, &Parameter<Value>::name);
  return found == parameters.end() ? nullptr : found->member;
}

// Some values divide others, and some size the simulator's tables.
std::pair<int64_t, int64_t> RangeOf(std::string_view name) {
  if (name.starts_with("simds") || NameMatches(name, "wave_slots lds_*queue vmem_queue vmem_phase_lanes"))
    return {1, 64};
  if (name == "valu_queue") return {0, 64};
  if (name == "line_bytes") return {16, 4096};
  if (name.ends_with("_hit_percent")) return {0, 100};
  if (name == "matrix_clock_drop") return {0, 90};
  return {NameMatches(name, "*per_cycle issue_cycles *_granule wave64_passes clock_mhz") ? 1 : 0, kLargestValue};
}

// A file holds only what differs from its base.
Json Flattened(std::string_view name) {
  const auto* file = std::ranges::find(kTimingFiles, name, &std::pair<std::string_view, std::string_view>::first);
  Json model = Json::parse(file->second);
  if (!model.contains("base")) return model;
  Json base = Flattened(model["base"].get<std::string>());
  base["parameters"].update(model["parameters"]);
  base["checked_on"] = model["checked_on"];
  return base;
}

void ApplyParameter(const std::string& name, const Json& entry, Timing& timing) {
  const Json& value = entry.is_object() && entry.contains("value") ? entry["value"] : entry;
  if (double Timing::* bandwidth = MemberNamed(kBandwidths, name)) {
    if (!value.is_number() || value.get<double>() < kLeastBandwidth || value.get<double>() > kLargestValue)
      throw std::invalid_argument(fmt::format("{} takes a number from {} to {}", name, kLeastBandwidth, kLargestValue));
    timing.*bandwidth = value.get<double>();
    return;
  }
  int64_t Timing::* member = MemberNamed(kParameters, name);
  if (member == nullptr)
    throw std::invalid_argument(fmt::format("unknown parameter '{}'; `wavecnt model GPU` lists them", name));
  const auto [least, most] = RangeOf(name);
  if (!value.is_number_integer() || value.get<int64_t>() < least || value.get<int64_t>() > most) {
    throw std::invalid_argument(fmt::format("{} takes a whole number from {} to {}", name, least, most));
  }
  timing.*member = value.get<int64_t>();
}

void Apply(const Json& model, Timing& timing) {
  if (!model.is_object() || !model.contains("parameters") || !model["parameters"].is_object()) {
    throw std::invalid_argument("a model is an object with an object \"parameters\"");
  }
  if (model.contains("format_version") && model["format_version"] != kFormatVersion) {
    throw std::invalid_argument(fmt::format("this release reads format_version {} only", kFormatVersion));
  }
  for (const auto& [name, entry] : model["parameters"].items()) ApplyParameter(name, entry, timing);
  // The first release had one latency for both kinds of kernel.
  const Json& given = model["parameters"];
  if (given.contains("vmem_default_latency") && !given.contains("tiled_latency"))
    timing.tiled_latency = timing.vmem_default_latency;
  // It also had one for a write-back, with dirty lines or without.
  if (given.contains("writeback_far") && !given.contains("writeback_dirty")) timing.writeback_dirty = 0;
  // ... and one for DRAM, however busy the GPU was.
  if (given.contains("dram_latency") && !given.contains("dram_idle_latency"))
    timing.dram_idle_latency = timing.dram_latency;
}

}  // namespace

Timing BuiltInTiming(const Gpu& gpu) {
  const Json model = Flattened(gpu.timing_model);
  Timing timing;
  Apply(model, timing);
  timing.name = gpu.timing_model;
  timing.checked_on = model["checked_on"].get<std::vector<std::string>>();
  return timing;
}

void SetClock(Timing& timing, int64_t clock_mhz) {
  const double ratio = static_cast<double>(clock_mhz) / static_cast<double>(timing.clock_mhz);
  timing.clock_mhz = clock_mhz;
  for (int64_t* latency : {&timing.mall_latency, &timing.dram_latency, &timing.dram_idle_latency, &timing.tiled_latency,
                           &timing.vmem_default_latency, &timing.smem_miss}) {
    if (*latency > timing.l2_latency)
      *latency = timing.l2_latency + std::llround(static_cast<double>(*latency - timing.l2_latency) * ratio);
  }
}

void SetL2Share(Timing& timing, int64_t bytes) {
  const double slices = static_cast<double>(bytes) / static_cast<double>(timing.l2_bytes);
  timing.l2_bytes = bytes;
  timing.l2_bytes_per_cycle = std::clamp(timing.l2_bytes_per_cycle * slices, kLeastBandwidth,
                                         static_cast<double>(timing.l2_link_bytes_per_cycle));
}

void ApplyModelFile(std::string_view json, Timing& timing) {
  // The depth is limited because JSON values are copied and freed by recursion.
  const auto shallow = [](int depth, Json::parse_event_t /*event*/, const Json& /*value*/) {
    if (depth > 16) throw std::invalid_argument("the JSON is nested too deeply");
    return true;
  };
  try {
    Apply(Json::parse(json, shallow), timing);
  } catch (const Json::exception& error) {
    throw std::invalid_argument(std::string(JsonErrorText(error)));
  }
}

double ParameterOf(const Timing& timing, std::string_view name) {
  if (double Timing::* bandwidth = MemberNamed(kBandwidths, name)) return timing.*bandwidth;
  return static_cast<double>(timing.*MemberNamed(kParameters, name));
}

void SetParameter(Timing& timing, std::string_view name, double value) {
  if (double Timing::* bandwidth = MemberNamed(kBandwidths, name)) {
    timing.*bandwidth = std::clamp<double>(std::round(100 * value) / 100, kLeastBandwidth, kLargestValue);
  } else {
    const auto [least, most] = RangeOf(name);
    timing.*MemberNamed(kParameters, name) = std::clamp<int64_t>(std::llround(value), least, most);
  }
}

std::string DumpTiming(const Gpu& gpu) {
  Json model = {{"gpu", gpu.name}};
  model.update(Flattened(gpu.timing_model));
  return model.dump(2) + "\n";
}

}  // namespace wavecnt::inline models
