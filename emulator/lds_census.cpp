#include "emulator/lds_census.h"

#include <algorithm>

#include "emulator/each_lane.h"

namespace wavecnt::inline emulator {

void LdsCensus::Add(uint32_t at, LaneSet lanes, const LaneWords& addresses, uint32_t bytes, bool writes) {
  Reach reach;
  ForEachLaneQuickly(lanes, [&, most = most_bytes_, is_touched = is_touched_.data()](size_t lane) {
    const uint32_t first = addresses[lane];
    if (first >= most) return;
    const uint32_t end = std::min(first + bytes, most);
    reach.first = std::min(reach.first, first);
    reach.end = std::max(reach.end, end);
    // It takes five words at most.
    const uint32_t last_word = (end - 1) / kWordBytes;
    is_touched[first / kWordBytes] = is_touched[last_word] = 1;
    if (bytes <= kWordBytes) return;
    for (uint32_t step = 1; step < 4; ++step) is_touched[std::min(first / kWordBytes + step, last_word)] = 1;
  });
  if (reach.end == 0) return;
  Reach& all = by_instruction_[at];
  all = {std::min(all.first, reach.first), std::max(all.end, reach.end), writes, all.times + 1};
}

uint32_t LdsCensus::BytesTouchedBelow(uint32_t end) const {
  const auto words = static_cast<ptrdiff_t>((std::min(end, most_bytes_) + kWordBytes - 1) / kWordBytes);
  return kWordBytes * static_cast<uint32_t>(std::count(is_touched_.begin(), is_touched_.begin() + words, 1));
}

}  // namespace wavecnt::inline emulator
