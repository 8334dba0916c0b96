#include "verifier/races/forks.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "lanes/merger.h"

namespace wavecnt::inline verifier {

bool MergedState::Merge(const WorkgroupState& other, WaveValues& values, LaneSlice& slice, Agreement choice) {
  constexpr int kMostFineChanges = 2;
  Merger merger(values, variables, choice);
  bool changed = false;
  const auto merge = [&](Word& kept, Word more, bool keeps_bits) {
    changed = merger.Merge(kept, more, !keeps_bits && changes >= kMostFineChanges) || changed;
  };
  other.ForEachLive(slice, [&](size_t wave, LiveCell cell) {
    merge(path.waves[wave].wave.cells[cell.index], other.waves[wave].wave.cells[cell.index],
          cell.addressing != 0 && !is_coarse);
  });
  for (size_t wave = 0; wave < path.waves.size(); ++wave) {
    Wide& kept = path.waves[wave].wave.not_empty;
    const Wide more = other.waves[wave].wave.not_empty;
    // An empty mask says that nothing is known.
    if ((kept.low == 0 && kept.high == 0) || (more.low == 0 && more.high == 0)) {
      changed = changed || kept.low != 0 || kept.high != 0;
      kept = {};
    } else {
      merge(kept.low, more.low, false);
      merge(kept.high, more.high, false);
    }
  }
  changes += changed ? 1 : 0;
  changed = merger.Merge(path.decisions, other.decisions) || changed;
  for (size_t wave = 0; wave < path.waves.size(); ++wave) {
    RunningWave& kept = path.waves[wave];
    changed = merger.Merge(kept.own_facts, other.waves[wave].own_facts) || changed;
    changed = kept.inits.Merge(other.waves[wave].inits) || changed;
    if (other.waves[wave].may_have_left && !std::exchange(kept.may_have_left, true)) changed = true;
  }
  return path.ordering.Merge(other.ordering) || changed;
}

bool Forks::Add(WorkgroupState& path, const ForkRoom& room) {
  path.ordering.Tidy();
  const size_t present = path.join ? 1 : path.waves.size();
  work_ +=
      static_cast<int64_t>(path.ordering.size() + present * slice_.cells().size() / 4 + path.decisions.all().size());
  std::vector<size_t>& here = by_position_[path.Where()];
  const uint64_t addressing = path.Addressing(values_, slice_);
  const uint64_t in_flight = path.ordering.Hash(false);
  const auto has_same_addresses = [&](size_t index) { return states_[index].addressing == addressing; };
  const bool is_crowded = std::ranges::count_if(here, has_same_addresses) >= room.ways_in_flight;
  const auto twin = std::ranges::find_if(here, [&](size_t index) {
    return has_same_addresses(index) && (is_crowded || states_[index].in_flight == in_flight);
  });
  if (twin == here.end() && here.size() < room.states) {
    here.push_back(states_.size());
    states_.push_back({{std::move(path)}, addressing, in_flight});
    Queue(here.back());
    return true;
  }
  const auto distance = [&](size_t index) { return Distance(states_[index].state.path, path); };
  const size_t nearest = twin != here.end() ? *twin : std::ranges::min(here, {}, distance);
  Waiting& kept = states_[nearest];
  if (twin == here.end() && !room.keeps_known_bits) kept.state.is_coarse = true;
  if (!kept.state.Merge(path, values_, slice_, choice_)) return true;
  if (twin == here.end()) kept.addressing = kept.state.path.Addressing(values_, slice_);
  if (!kept.is_queued && kept.runs >= room.runs) return false;
  Queue(nearest);
  return true;
}

std::optional<WorkgroupState> Forks::Next() {
  if (queue_.empty()) return std::nullopt;
  Waiting& next = states_[queue_.top().second];
  queue_.pop();
  next.is_queued = false;
  ++next.runs;
  return next.state.path;
}

void Forks::Queue(size_t index) {
  if (!std::exchange(states_[index].is_queued, true)) queue_.emplace(states_[index].state.path.Fork(), index);
}

// How many registers differ, and then how few low bits they share. A counter that indexes a ring keeps those.
std::pair<int, int> Forks::Distance(const WorkgroupState& a, const WorkgroupState& b) {
  std::pair<int, int> distance;
  a.ForEachLive(slice_, [&](size_t wave, LiveCell cell) {
    const Word own = values_.LastWritten(a.waves[wave].wave.cells[cell.index]);
    const Word other = values_.LastWritten(b.waves[wave].wave.cells[cell.index]);
    if (own == other || values_.Outline(own & cell.addressing) == values_.Outline(other & cell.addressing)) return;
    ++distance.first;
    distance.second -=
        std::countr_one(Either(values_.LanesOf(values_.Flat(own))[0], values_.LanesOf(values_.Flat(other))[0]).known);
    work_ += 4;
  });
  work_ += static_cast<int64_t>(slice_.cells().size());
  return distance;
}

}  // namespace wavecnt::inline verifier
