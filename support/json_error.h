#pragma once

#include <exception>
#include <string_view>

namespace wavecnt::inline support {

// What nlohmann_json says, without its code, and with little of the input that it may quote.
inline std::string_view JsonErrorText(const std::exception& error) {
  constexpr size_t kLongest = 200;
  const std::string_view message = error.what();
  return message.substr(message.find("] ") + 2, kLongest);
}

}  // namespace wavecnt::inline support
