#include "emulator/checks/skipped_barriers.h"

#include <fmt/core.h>

#include <algorithm>

#include "kernel/wording.h"

namespace wavecnt::inline emulator {

void SkippedBarriers::Start(size_t waves) {
  members_.assign(waves, {});
  partings_.clear();
}

void SkippedBarriers::Signal(size_t wave, uint32_t at) {
  Arrivals& member = members_[wave];
  ++member.count;
  member.at = at;
  member.last_access = member.last_global = kNowhere;
  member.taken.insert(at);
}

void SkippedBarriers::Release() {
  constexpr size_t kMostPartings = 16;
  const bool are_together =
      std::ranges::all_of(members_, [&](const Arrivals& m) { return m.at == members_.front().at; });
  if (!are_together && partings_.size() < kMostPartings) {
    std::vector<uint32_t> places;
    places.reserve(members_.size());
    for (const Arrivals& member : members_) places.push_back(member.at);
    if (std::ranges::find(partings_, places) == partings_.end()) partings_.push_back(std::move(places));
  }
  for (Arrivals& member : members_) member.at = kNowhere;
}

std::optional<std::pair<uint32_t, std::string_view>> SkippedBarriers::Sequel(uint32_t barrier, const Arrivals& waiter,
                                                                             uint32_t place, const Arrivals& skipper) {
  if (place != kNowhere) {
    if (waiter.taken.contains(place)) return {{place, "the barrier"}};
  } else if (skipper.last_access != kNowhere && skipper.last_access >= barrier) {
    return {{skipper.last_access, "use LDS"}};
  } else if (skipper.last_global != kNowhere && skipper.last_global == waiter.last_global &&
             skipper.last_global >= barrier) {
    return {{skipper.last_global, "use global memory"}};
  }
  return std::nullopt;
}

void SkippedBarriers::Report(const Program& program, WorkgroupFaults& faults) const {
  for (const std::vector<uint32_t>& places : partings_) {
    for (size_t pair = 0; pair < places.size() * places.size(); ++pair) {
      const size_t waiter = pair / places.size();
      const size_t skipper = pair % places.size();
      const uint32_t barrier = places[waiter];
      if (barrier == kNowhere || barrier == places[skipper] || members_[waiter].count <= members_[skipper].count)
        continue;
      const auto sequel = Sequel(barrier, members_[waiter], places[skipper], members_[skipper]);
      if (!sequel) continue;
      const uint32_t later = sequel->first;
      return faults.Report(Rule::kBarrierDivergence, barrier, [&] {
        return LoggedFault{
            {.producer = later,
             .message = fmt::format("wave {} waits at this barrier, and wave {} skips it and goes on to {} at {}",
                                    waiter, skipper, sequel->second, PlaceName(program, later)),
             .producer_note = fmt::format("wave {} gets here; it takes {} barrier{} in all, and wave {} takes {}",
                                          skipper, members_[skipper].count, members_[skipper].count == 1 ? "" : "s",
                                          waiter, members_[waiter].count)}};
      });
    }
  }
}

}  // namespace wavecnt::inline emulator
