#include "sim/cache.h"

#include <algorithm>

#include "support/random.h"

namespace wavecnt::inline sim {
namespace {

constexpr size_t kWays = 8;

}  // namespace

Cache::Cache(int64_t lines) : sets_((static_cast<size_t>(lines) + kWays - 1) / kWays) {}

Cache::Line& Cache::Touch(uint64_t line, bool& is_hit) {
  if (lines_.empty()) lines_.resize(sets_ * kWays);
  const uint64_t tag = line ^ Mix(epoch_);
  // A multiplicative hash spreads any stride evenly, so that what fits the cache stays in it.
  const uint64_t hash = line * 0x9e3779b97f4a7c15 >> 32;
  Line* set = &lines_[(hash * sets_ >> 32) * kWays];
  Line* found = std::find_if(set, set + kWays, [&](const Line& held) { return held.tag == tag; });
  is_hit = found != set + kWays;
  if (!is_hit) {
    found = std::min_element(set, set + kWays, [](const Line& a, const Line& b) { return a.used < b.used; });
    *found = {.tag = tag};
  }
  found->used = ++clock_;
  return *found;
}

}  // namespace wavecnt::inline sim
