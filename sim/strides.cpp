#include "sim/strides.h"

#include <algorithm>
#include <bit>
#include <map>
#include <vector>

#include "emulator/each_lane.h"

namespace wavecnt::inline sim {
namespace {

// Addresses wrap, so they count from that of the first active lane.
int64_t OffsetOfLane(const LaneAddresses& lanes, size_t lane) {
  return static_cast<int32_t>(lanes.of_lane[lane] - lanes.of_lane[FirstLaneOf(lanes.active)]);
}

std::vector<int64_t> DistinctOffsets(const LaneAddresses& lanes) {
  std::vector<int64_t> offsets;
  ForEachLane(lanes.active, [&](size_t lane) { offsets.push_back(OffsetOfLane(lanes, lane)); });
  std::ranges::sort(offsets);
  offsets.erase(std::ranges::unique(offsets).begin(), offsets.end());
  return offsets;
}

}  // namespace

LaneSpread SpreadOf(const LaneAddresses& lanes) {
  const std::vector<int64_t> offsets = DistinctOffsets(lanes);
  if (offsets.empty()) return {};
  LaneSpread spread = {.bytes = static_cast<uint32_t>(lanes.bytes), .runs = 1};
  std::map<int64_t, uint32_t> strides;
  int64_t run_start = offsets.front();
  for (size_t index = 1; index < offsets.size(); ++index) {
    const int64_t step = offsets[index] - offsets[index - 1];
    spread.bytes += static_cast<uint32_t>(std::min<int64_t>(step, lanes.bytes));
    if (step <= lanes.bytes) continue;
    ++spread.runs;
    ++strides[offsets[index] - run_start];
    run_start = offsets[index];
  }
  for (const auto& [stride, count] : strides) {
    if (2 * count >= spread.runs) spread.stride = static_cast<uint32_t>(stride);
  }
  return spread;
}

LaneAddresses WithoutGaps(LaneAddresses lanes) {
  const std::vector<int64_t> offsets = DistinctOffsets(lanes);
  const LaneAddresses written = lanes;
  ForEachLane(lanes.active, [&](size_t lane) {
    const auto rank = std::ranges::lower_bound(offsets, OffsetOfLane(written, lane)) - offsets.begin();
    lanes.of_lane[lane] = static_cast<uint32_t>(rank * lanes.bytes);
  });
  return lanes;
}

}  // namespace wavecnt::inline sim
