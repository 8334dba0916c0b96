#include "kernel/mc/name_pattern.h"

#include "support/scan.h"

namespace wavecnt {
namespace {

bool MatchesOne(std::string_view name, std::string_view pattern) {
  if (pattern.find('*') == std::string_view::npos) return name == pattern;
  const std::string_view head = TakeUntil(pattern, '*');
  if (!name.starts_with(head)) return false;
  name.remove_prefix(head.size());
  while (pattern.find('*') != std::string_view::npos) {
    const std::string_view middle = TakeUntil(pattern, '*');
    const size_t at = name.find(middle);
    if (at == std::string_view::npos) return false;
    name.remove_prefix(at + middle.size());
  }
  return name.ends_with(pattern);
}

}  // namespace

bool NameMatches(std::string_view name, std::string_view patterns) {
  while (!patterns.empty()) {
    if (MatchesOne(name, TakeUntil(patterns, ' '))) return true;
  }
  return false;
}

}  // namespace wavecnt
