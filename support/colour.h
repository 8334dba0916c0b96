// The few colours that reports use on a terminal.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "support/enum_set.h"

namespace wavecnt::inline support {

enum class Ink : uint8_t { kBold, kFaint, kRed, kGreen, kYellow, kMagenta, kCyan };

// `text` must already be printable.
inline std::string Paint(bool colour, Ink ink, std::string_view text) {
  constexpr std::array<std::string_view, 7> kCodes = {"1", "2", "1;31", "1;32", "1;33", "1;35", "1;36"};
  if (!colour || text.empty()) return std::string(text);
  return std::string("\x1b[").append(kCodes[Index(ink)]).append("m").append(text).append("\x1b[0m");
}

}  // namespace wavecnt::inline support
