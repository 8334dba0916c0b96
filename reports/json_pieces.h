// For JSON that is written a piece at a time, with an array that is too long to hold.
#pragma once

#include <nlohmann/json.hpp>

#include <string>
#include <string_view>

#include "support/printable.h"

namespace wavecnt::inline reports {

using Json = nlohmann::ordered_json;

// Each line after the first is indented by `depth`.
inline std::string Dump(const nlohmann::ordered_json& json, size_t depth) {
  std::string text;
  for (const char c : json.dump(1, ' ', false, nlohmann::ordered_json::error_handler_t::replace))
    text.append(1, c).append(c == '\n' ? depth : 0, ' ');
  return WithControlsEscaped(text);
}

inline std::string NewLine(size_t depth) { return "\n" + std::string(depth, ' '); }

// An object with one more key, up to where the elements of that key's array start.
inline std::string OpenArray(const nlohmann::ordered_json& object, std::string_view key, size_t depth) {
  std::string text = Dump(object, depth);
  text.resize(text.rfind('\n'));
  return text.append(",").append(NewLine(depth + 1)).append("\"").append(key).append("\": [");
}

inline std::string Element(std::string_view dumped, bool is_first, size_t depth) {
  return (is_first ? "" : ",") + NewLine(depth).append(dumped);
}

inline std::string CloseArray(bool is_empty, size_t depth) { return is_empty ? "]" : NewLine(depth + 1) + "]"; }

}  // namespace wavecnt::inline reports
