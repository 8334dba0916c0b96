#include "sim/paths/loop_fuel.h"

namespace wavecnt::inline sim {
namespace {

// A loop that takes a mask apart may end by itself after this many laps, with no comparison to show its progress.
constexpr uint64_t kLapsUntilStuck = 64;

}  // namespace

void LoopFuel::Enter(uint32_t at, uint32_t loop, uint32_t earlier_loop) {
  for (uint32_t entered = loop; entered != kNowhere && !loops_.IsWithin(earlier_loop, entered);
       entered = loops_[entered].parent) {
    laps_.erase(entered);
    std::erase_if(spent_, [&](Spent spent) { return spent.loop == entered; });
  }
  if (loops_[loop].header == at) StartLap(loop);
}

void LoopFuel::StartLap(uint32_t loop) {
  Laps& laps = laps_[loop];
  ++laps.count;
  laps.idle = std::exchange(laps.has_progressed, false) ? 1 : laps.idle + 1;
  const std::optional<uint64_t> trip = inputs_.trips[loop];
  const uint64_t burnt = trip ? laps.count : laps.idle;
  const uint64_t fuel = trip.value_or(DefaultTrip(loops_[loop]));
  // With no exit of its own, what it counts may have nothing to do with its end.
  const bool is_adrift = !trip && loops_[loop].main_exit == kNowhere && laps.count > kLapsUntilStuck;
  const bool is_stuck = laps.count > inputs_.most_trips || (burnt > fuel && burnt - fuel > kLapsUntilStuck);
  std::erase_if(spent_, [&](Spent spent) { return spent.loop == loop; });
  if (burnt > fuel || is_adrift || is_stuck) spent_.push_back({loop, is_stuck});
}

// An inner loop that counts the same way each time brings the outer one no nearer its end. So a loop is told only of
// the first laps of those within it.
void LoopFuel::NoteComparison(uint32_t at, uint64_t operands, std::span<const uint32_t> calls) {
  for (uint32_t loop = loops_.Innermost(at);; loop = loops_[loop].parent) {
    for (; loop == kNowhere && !calls.empty(); calls = calls.first(calls.size() - 1))
      loop = loops_.Innermost(calls.back());
    if (loop == kNowhere) return;
    Laps& laps = laps_[loop];
    if (std::exchange(compared_[{at, loop}], operands) != operands) laps.has_progressed = true;
    if (laps.count > 1) return;
  }
}

uint64_t LoopFuel::LapOf(uint32_t loop) const {
  const auto found = laps_.find(loop);
  return found == laps_.end() ? 0 : found->second.count;
}

LoopFuel::Spent LoopFuel::SpentAround(uint32_t at) const {
  const auto urgency = [&](Spent spent) { return std::pair(spent.is_stuck, -loops_[spent.loop].depth); };
  Spent chosen;
  for (const Spent spent : spent_) {
    if (loops_.Contains(spent.loop, at) && (chosen.loop == kNowhere || urgency(spent) > urgency(chosen)))
      chosen = spent;
  }
  return chosen;
}

}  // namespace wavecnt::inline sim
