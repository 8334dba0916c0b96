// The figures of a comparison, for both reports that have one.
#pragma once

#include <nlohmann/json.hpp>

#include <cmath>

#include "reports/comparison.h"

namespace wavecnt::inline reports {

inline double Rounded(double value) { return std::round(value * 1000) / 1000; }

// As before_line and before_address. A binary's line is that of its source.
inline void AddPlace(const std::string& version, const std::optional<Place>& place, nlohmann::ordered_json& json) {
  json[version + "_line"] = place && place->line != 0 ? nlohmann::ordered_json(place->line) : nullptr;
  if (place && place->address) json[version + "_address"] = *place->address;
}

inline nlohmann::ordered_json ChangeJson(const Change& change) {
  nlohmann::ordered_json json = {
      {"name", change.name}, {"before", Rounded(change.before)}, {"after", Rounded(change.after)}};
  if (!change.before_place && !change.after_place) return json;
  AddPlace("before", change.before_place, json);
  AddPlace("after", change.after_place, json);
  return json;
}

inline void AddChanges(const Comparison& comparison, nlohmann::ordered_json& json) {
  json["cycles"] = ChangeJson(comparison.cycles);
  json["instructions"] = ChangeJson(comparison.instructions);
  for (const auto& [key, changes] : {std::pair("stalls", &comparison.stalls), std::pair("loops", &comparison.loops),
                                     std::pair("lines", &comparison.lines)}) {
    json[key] = nlohmann::ordered_json::array();
    for (const Change& change : *changes) json[key].push_back(ChangeJson(change));
  }
  if (comparison.microseconds) json["microseconds"] = ChangeJson(*comparison.microseconds);
  if (comparison.cycles_for_equal_waves)
    json["cycles_for_equal_waves"] = ChangeJson(*comparison.cycles_for_equal_waves);
  if (!comparison.fault.empty()) json["fault"] = comparison.fault;
  if (!comparison.own_fault.empty()) json["before_fault"] = comparison.own_fault;
  json["caveats"] = nlohmann::ordered_json::array();
  for (const Caveat& caveat : comparison.caveats) json["caveats"].push_back(caveat.text);
}

}  // namespace wavecnt::inline reports
