#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>

namespace wavecnt::inline support {

// Patterns with a space between them, in which * stands for any text.
//
// Each new opcode is tried against hundreds of these, and nearly all fail at their first letters. So those letters are
// summed up when the program is compiled.
class NamePatterns {
 public:
  // NOLINTNEXTLINE(google-explicit-constructor): tables are written as plain strings.
  consteval NamePatterns(const char* patterns) : patterns_(patterns) {
    for (size_t begin = 0, end = 0; begin < patterns_.size(); begin = end + 1) {
      end = std::min(patterns_.find(' ', begin), patterns_.size());
      const std::string_view pattern = patterns_.substr(begin, end - begin);
      openings_ |= pattern.find('*') < kOpeningLength ? UINT64_MAX : OpeningOf(pattern);
    }
  }

  std::string_view text() const { return patterns_; }
  bool MayMatch(std::string_view name) const { return (openings_ & OpeningOf(name)) != 0; }

 private:
  static constexpr size_t kOpeningLength = 4;

  // One bit of 64.
  static constexpr uint64_t OpeningOf(std::string_view name) {
    uint32_t letters = 0;
    for (size_t at = 0; at < kOpeningLength && name.size() >= kOpeningLength; ++at)
      letters |= uint32_t{static_cast<uint8_t>(name[at])} << 8 * at;
    return uint64_t{1} << (letters * 0x9e3779b1 >> 26);
  }

  std::string_view patterns_;
  uint64_t openings_ = 0;
};

// A row of a table in which the first that matches a name applies.
template <typename Value>
struct ForNames {
  NamePatterns names;
  Value value;
};

bool MatchesAnyPattern(std::string_view name, std::string_view patterns);

inline bool NameMatches(std::string_view name, const NamePatterns& patterns) {
  return patterns.MayMatch(name) && MatchesAnyPattern(name, patterns.text());
}

}  // namespace wavecnt::inline support
