#include "support/name_pattern.h"

#include <algorithm>

namespace wavecnt::inline support {
namespace {

// Nearly every pattern fails at its first letters, so this looks at no more than it must.
bool MatchesOne(std::string_view name, std::string_view pattern) {
  size_t same = 0;
  while (same < pattern.size() && same < name.size() && pattern[same] == name[same] && pattern[same] != '*') ++same;
  if (same == pattern.size()) return same == name.size();
  if (pattern[same] != '*') return false;
  name.remove_prefix(same);
  pattern.remove_prefix(same + 1);
  for (size_t star = pattern.find('*'); star != std::string_view::npos; star = pattern.find('*')) {
    const size_t at = name.find(pattern.substr(0, star));
    if (at == std::string_view::npos) return false;
    name.remove_prefix(at + star);
    pattern.remove_prefix(star + 1);
  }
  return name.ends_with(pattern);
}

}  // namespace

bool MatchesAnyPattern(std::string_view name, std::string_view patterns) {
  for (size_t begin = 0, end = 0; begin < patterns.size(); begin = ++end) {
    end = std::min(patterns.find(' ', begin), patterns.size());
    if (MatchesOne(name, patterns.substr(begin, end - begin))) return true;
  }
  return false;
}

}  // namespace wavecnt::inline support
