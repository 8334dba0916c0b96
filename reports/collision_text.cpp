#include "reports/collision_text.h"

#include <fmt/format.h>

#include <bit>

namespace wavecnt::inline reports {

std::vector<int> CollidingLanes(BankCollision collision) {
  std::vector<int> lanes;
  for (uint64_t rest = collision.lanes; rest != 0; rest &= rest - 1) lanes.push_back(std::countr_zero(rest));
  return lanes;
}

std::string CollisionText(BankCollision collision) {
  const std::vector<int> lanes = CollidingLanes(collision);
  if (lanes.empty()) return "";
  std::vector<std::string> runs;
  for (size_t first = 0, last = 0; first < lanes.size(); first = ++last) {
    while (last + 1 < lanes.size() && lanes[last + 1] == lanes[last] + 1) ++last;
    runs.push_back(first == last ? std::to_string(lanes[first]) : fmt::format("{}-{}", lanes[first], lanes[last]));
  }
  return fmt::format("lanes {} share a bank, {} bytes apart", fmt::join(runs, ", "), collision.bytes_apart);
}

}  // namespace wavecnt::inline reports
