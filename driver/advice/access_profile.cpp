#include "driver/advice/access_profile.h"

#include <algorithm>
#include <bit>

#include "emulator/each_lane.h"

namespace wavecnt::inline driver {
namespace {

constexpr size_t kMostAccessSamples = 6;

}  // namespace

void AccessProfile::SpanLds(const Access& access, Entry& entry) {
  const LaneAddresses& lanes = access.pattern->lanes;
  if (entry.latest != access.pattern) {
    entry = {std::move(entry.seen), access.pattern, INT32_MAX, INT32_MIN};
    ForEachLane(lanes.active, [&](size_t lane) {
      const auto offset = static_cast<int32_t>(lanes.of_lane[lane] - lanes.of_lane[0]);
      entry.lowest = std::min(entry.lowest, offset);
      entry.highest = std::max(entry.highest, offset);
    });
  }
  for (size_t part = 0; part < access.lds_starts.size(); ++part) {
    LdsSpan& span = entry.seen.lds_spans[part];
    span.begin = std::min(span.begin, access.lds_starts[part] + static_cast<uint32_t>(entry.lowest));
    span.end = std::max(
        span.end, access.lds_starts[part] + static_cast<uint32_t>(entry.highest) + static_cast<uint32_t>(lanes.bytes));
  }
}

void AccessProfile::OnAccess(uint32_t instruction, const Access& access) {
  const Operation& op = program_.op(instruction);
  if (access.pattern == nullptr || access.pattern->lanes.active == 0 || op.IsSmem()) return;
  Entry& entry = entries_[instruction];
  if (op.IsLds()) SpanLds(access, entry);
  SeenAccesses& seen = entry.seen;
  seen.unaligned += access.is_unaligned ? 1 : 0;
  seen.lines += std::ssize(access.pattern->lines);
  ++seen.count;
  // Ever further apart, so that they come from several waves and iterations.
  if (seen.samples.size() < kMostAccessSamples && std::has_single_bit(static_cast<uint64_t>(seen.count)))
    seen.samples.push_back(access);
}

const SeenAccesses* AccessProfile::Of(uint32_t instruction) const {
  const auto found = entries_.find(instruction);
  return found == entries_.end() ? nullptr : &found->second.seen;
}

}  // namespace wavecnt::inline driver
