#include "sim/what_if.h"

namespace wavecnt::inline sim {
namespace {

constexpr size_t kMostChangedPatterns = 16384;
constexpr uint64_t kOffsetInBuffer = (uint64_t{1} << kPlaceBits) - 1;  // Above it lies the made-up place of a pointer.

}  // namespace

Access AccessChanges::InLayout(uint32_t at, const LdsLayout& layout, Access access) {
  Pattern& changed = patterns_[{access.pattern, access.lds_starts[0], access.lds_starts[1]}];
  if (changed == nullptr) {
    changed = std::make_shared<AccessPattern>(
        AccessPattern{.cycles = ConflictCyclesWith(layout, program_.target, program_.op(at), access),
                      .bytes = access.pattern->bytes,
                      .lanes = access.pattern->lanes});
  }
  access.pattern = changed;
  return access;
}

// Each run is taken to lie in a row of its own, and the block of those rows is stored by columns. So accesses that
// shared bytes still do, and a kernel that came to every byte of its rows touches as many lines as before.
Access AccessChanges::Coalesced(Access access) {
  const auto [known, is_new] = spreads_.try_emplace(access.pattern);
  if (is_new) known->second = SpreadOf(access.pattern->lanes);
  const LaneSpread spread = known->second;
  if (spread.stride == 0) return access;
  const uint64_t column = (access.address & kOffsetInBuffer) % spread.stride;
  access.address += column * (spread.runs - 1);
  const int line_bits = LineBits(timing_);
  const auto within_line = static_cast<uint32_t>(access.address & ((1U << line_bits) - 1));
  Pattern& changed = patterns_[{access.pattern, within_line, 0}];
  if (changed == nullptr)
    changed = std::make_shared<AccessPattern>(Coalesce(WithoutGaps(access.pattern->lanes), within_line, timing_));
  access.pattern = changed;
  access.first_line = access.address >> line_bits;
  return access;
}

Access AccessChanges::Of(uint32_t at, Access access) {
  if (access.pattern == nullptr) return access;
  if (patterns_.size() + spreads_.size() > kMostChangedPatterns) {
    patterns_.clear();
    spreads_.clear();
  }
  if (what_if_.aligns_lds) access.is_unaligned = false;
  if (const auto layout = what_if_.layouts.find(at); layout != what_if_.layouts.end())
    return InLayout(at, layout->second, std::move(access));
  return what_if_.coalesced.contains(at) ? Coalesced(std::move(access)) : access;
}

}  // namespace wavecnt::inline sim
