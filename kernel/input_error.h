// Something wrong with what the user gave. It is thrown where it is found and becomes a status at the API.
#pragma once

#include <algorithm>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

namespace wavecnt::inline kernel {

// Each line of its message is one error.
class InputError : public std::runtime_error {
 public:
  explicit InputError(const std::string& formatted) : std::runtime_error(formatted) {}

  // Formats as "path:line: error: message". A line of 0 is left out.
  InputError(std::string_view path, uint32_t line, std::string_view message)
      : std::runtime_error(OneLine(std::string(path) + (line == 0 ? "" : ":" + std::to_string(line)) +
                                   ": error: " + std::string(message))),
        reason_length_(message.size()) {}

  // The message without its place. Of an error that came formatted, all of it.
  std::string_view reason() const {
    const std::string_view whole = what();
    return whole.substr(whole.size() - std::min(whole.size(), reason_length_));
  }

 private:
  static std::string OneLine(std::string text) {
    std::replace(text.begin(), text.end(), '\n', '?');
    return text;
  }

  size_t reason_length_ = SIZE_MAX;
};

// The same, from code that sees one statement and does not know where it stands.
class StatementError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace wavecnt::inline kernel
