#include "models/timing.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <stdexcept>

#include "timing_files.inc"

namespace wavecnt {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kFormatVersion = 1;
constexpr int64_t kLargestValue = 1 << 24;

struct Parameter {
  std::string_view name;
  int64_t Timing::* member;
};

#define WAVECNT_LIST(name) Parameter{#name, &Timing::name},
constexpr std::array kParameters = {WAVECNT_TIMING_PARAMETERS(WAVECNT_LIST)};
#undef WAVECNT_LIST

// Some values divide others, and some size the simulator's tables.
std::pair<int64_t, int64_t> RangeOf(std::string_view name) {
  if (name.starts_with("simds") || name == "wave_slots" || name == "lds_queue" || name == "vmem_queue") return {1, 64};
  if (name == "valu_queue") return {0, 64};
  const bool divides =
      name.ends_with("per_cycle") || name == "issue_cycles" || name == "vgpr_granule" || name == "wave64_passes";
  return {divides ? 1 : 0, kLargestValue};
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
  const auto* parameter = std::ranges::find(kParameters, name, &Parameter::name);
  if (parameter == kParameters.end()) {
    throw std::invalid_argument(fmt::format("unknown parameter '{}'; `wavecnt model GPU` lists them", name));
  }
  const Json& value = entry.is_object() && entry.contains("value") ? entry["value"] : entry;
  const auto [least, most] = RangeOf(name);
  if (!value.is_number_integer() || value.get<int64_t>() < least || value.get<int64_t>() > most) {
    throw std::invalid_argument(fmt::format("{} takes a whole number from {} to {}", name, least, most));
  }
  timing.*parameter->member = value.get<int64_t>();
}

void Apply(const Json& model, Timing& timing) {
  if (!model.is_object() || !model.contains("parameters") || !model["parameters"].is_object()) {
    throw std::invalid_argument("a model is an object with an object \"parameters\"");
  }
  if (model.contains("format_version") && model["format_version"] != kFormatVersion) {
    throw std::invalid_argument(fmt::format("this release reads format_version {} only", kFormatVersion));
  }
  for (const auto& [name, entry] : model["parameters"].items()) ApplyParameter(name, entry, timing);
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

void ApplyModelFile(std::string_view json, Timing& timing) {
  // The depth is limited because JSON values are copied and freed by recursion.
  const auto shallow = [](int depth, Json::parse_event_t /*event*/, const Json& /*value*/) {
    if (depth > 16) throw std::invalid_argument("the JSON is nested too deeply");
    return true;
  };
  try {
    Apply(Json::parse(json, shallow), timing);
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();
    throw std::invalid_argument(std::string(message.substr(message.find("] ") + 2)));
  }
}

std::string DumpTiming(const Gpu& gpu) { return Flattened(gpu.timing_model).dump(2) + "\n"; }

}  // namespace wavecnt
