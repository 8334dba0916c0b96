#include "verifier/races/survey.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <deque>
#include <queue>

#include "kernel/wording.h"
#include "lanes/merger.h"
#include "support/random.h"
#include "verifier/races/workgroup_run.h"

namespace wavecnt::inline verifier {
namespace {

// Of the states at one place. Past the first, each new one is merged with the likest; past the second it is dropped.
constexpr size_t kMostExactStates = 24;
constexpr size_t kMostStates = 96;
constexpr int kMostWaysInFlight = 4;
// Past these, all are merged into one.
constexpr size_t kMostStatesIfPressed = 12;
constexpr size_t kMostStatesIfIncomplete = 2;
constexpr int kMostRunsIfIncomplete = 2;

class Surveyor final : public WorkgroupRun {
 public:
  Surveyor(const RaceSubject& subject, const Dispatch& dispatch, LaneSlice& slice, int64_t budget,
           const std::map<uint32_t, Waits>& trial)
      : WorkgroupRun(subject, dispatch, slice, budget), trial_(trial) {}

  Survey Run() && {
    Follow(Start());
    while (!waiting_.empty() && !IsSpent()) {
      State& state = states_[waiting_.top().second];
      waiting_.pop();
      state.is_waiting = false;
      ++state.runs;
      const WorkgroupState fork = state.path;
      for (size_t edge = 0; edge < BlockOf(fork.waves[Leader(fork)].wave).successors.size(); ++edge) {
        if (WorkgroupState path = fork; Steer(path, edge)) Follow(std::move(path));
      }
    }
    if (IsSpent() && survey_.is_complete()) survey_.shortfall = "the search came to its limit of work";
    for (const uint32_t at : subject_.accesses()) {
      // One that no path reaches touches nothing.
      const bool is_resolved =
          !unresolved_.contains(at) && (resolved_.contains(at) || (survey_.shortfall.empty() && !IsSpent() &&
                                                                   !has_skipped_ && !lost_in_merge_.contains(at)));
      if (!is_resolved) survey_.unresolved.push_back(at);
    }
    survey_.work = Work();
    return std::move(survey_);
  }

 private:
  struct State {
    WorkgroupState path;
    uint64_t addressing = 0;
    uint64_t in_flight = 0;
    absl::flat_hash_set<uint32_t> variables = {};
    bool is_waiting = false;
    int changes = 0;
    int runs = 0;
  };

  void Follow(WorkgroupState path) {
    if (!Advance(path)) return;
    path.ordering.Tidy();
    work_ += static_cast<int64_t>(path.ordering.size() + path.waves.size() * slice_.places().size() / 4 +
                                  path.facts.decisions().size());
    std::vector<size_t>& here = by_place_[PlaceOf(path)];
    State state = {std::move(path)};
    state.addressing = AddressingOf(state.path);
    state.in_flight = state.path.ordering.Hash(false);
    // Loads that may be skipped give a number of states that doubles with each.
    const auto has_same_addresses = [&](size_t index) { return states_[index].addressing == state.addressing; };
    const bool is_crowded =
        std::ranges::count_if(here, has_same_addresses) >= kMostWaysInFlight || IsPressed() || !survey_.is_complete();
    const auto is_alike = [&](size_t index) {
      return has_same_addresses(index) && (is_crowded || states_[index].in_flight == state.in_flight);
    };
    auto twin = std::ranges::find_if(here, is_alike);
    if (twin == here.end() && (survey_.is_complete() ? IsPressed() && here.size() >= kMostStatesIfPressed
                                                     : here.size() >= kMostStatesIfIncomplete)) {
      twin = here.end() - 1;
      states_[*twin].path.is_widened = true;
      states_[*twin].addressing = 0;
    } else if (twin == here.end() && here.size() >= kMostExactStates) {
      const WorkgroupState& likest =
          states_[std::ranges::min(here, {}, [&](size_t index) { return Distance(states_[index].path, state.path); })]
              .path;
      MergeRegisters(state, likest);
      state.path.is_widened = true;
      state.addressing = AddressingOf(state.path);
      twin = std::ranges::find_if(here, is_alike);
    }
    if (twin != here.end()) {
      State& kept = states_[*twin];
      // What cannot be complete is only looked over for suspects.
      if (!survey_.is_complete() && kept.runs >= kMostRunsIfIncomplete && !kept.is_waiting) {
        has_skipped_ = true;
        return;
      }
      const bool changed = MergeRegisters(kept, state.path);
      if (kept.path.ordering.Merge(state.path.ordering) || changed) Queue(*twin);
    } else if (here.size() < kMostStates) {
      here.push_back(states_.size());
      states_.push_back(std::move(state));
      Queue(here.back());
    } else {
      FallShort("the branch", BlockOf(state.path.waves[Leader(state.path)].wave).end - 1,
                "is reached in too many ways");
    }
  }

  // The earliest fork goes first, so that paths have met before they go on.
  void Queue(size_t index) {
    const WorkgroupState& path = states_[index].path;
    if (!std::exchange(states_[index].is_waiting, true)) waiting_.emplace(path.waves[Leader(path)].wave.block, index);
  }

  template <typename Visit>
  void ForEachLive(const WorkgroupState& path, const Visit& visit) {
    for (size_t wave = 0; wave < path.waves.size(); ++wave) {
      const RunningWave& running = path.waves[wave];
      if (running.status == RunningWave::Status::kEnded) continue;
      for (const LivePlace place : slice_.LiveAt(running.wave.block, running.wave.step)) visit(wave, place);
    }
  }

  bool MergeRegisters(State& kept, const WorkgroupState& other) {
    constexpr int kMostFineChanges = 2;
    Merger merger(values_, kept.variables);
    bool changed = false;
    ForEachLive(other, [&](size_t wave, LivePlace place) {
      changed = merger.Merge(kept.path.waves[wave].wave.places[place.index], other.waves[wave].wave.places[place.index],
                             kept.changes >= kMostFineChanges && (place.addressing == 0 || kept.addressing == 0)) ||
                changed;
    });
    kept.changes += changed ? 1 : 0;
    return merger.Merge(kept.path.facts, other.facts) || changed;
  }

  // How many registers differ, and then how few low bits they share. A counter that indexes a ring keeps those.
  std::pair<int, int> Distance(const WorkgroupState& a, const WorkgroupState& b) {
    std::pair<int, int> distance;
    ForEachLive(a, [&](size_t wave, LivePlace place) {
      const Word own = a.waves[wave].wave.places[place.index];
      const Word other = b.waves[wave].wave.places[place.index];
      if (own == other || values_.Outline(own & place.addressing) == values_.Outline(other & place.addressing)) return;
      ++distance.first;
      distance.second -=
          std::countr_one(Either(values_.LanesOf(values_.Flat(own))[0], values_.LanesOf(values_.Flat(other))[0]).known);
      work_ += 4;
    });
    work_ += static_cast<int64_t>(slice_.places().size());
    return distance;
  }

  bool Assume(WorkgroupState& path, Decision decision) override {
    path.facts.Add(values_, decision);
    return true;
  }
  void FallShort(std::string_view before, uint32_t at, std::string_view after) {
    if (survey_.shortfall.empty())
      survey_.shortfall = fmt::format("{} at {} {}", before, PlaceName(program_, at), after);
  }
  void OnGuess(uint32_t at) override { FallShort("the branch", at, "may go different ways in different waves"); }
  void OnLost(uint32_t at) override { FallShort("the instruction", at, "cannot be followed"); }

  void OnAccess(WorkgroupState& path, size_t /*wave*/, const Step& step, size_t /*part*/, Touch* touch) override {
    (touch != nullptr ? resolved_ : path.is_widened ? lost_in_merge_ : unresolved_).insert(step.at);
    if (touch == nullptr) survey_.unknown_bytes = std::min(survey_.unknown_bytes, step.at);
  }

  void OnConflict(const WorkgroupState& /*path*/, const Touch& earlier, size_t /*owner*/, const Touch& later,
                  size_t /*wave*/) override {
    const bool is_certain = !footprints_.Overlap(earlier.bytes, later.bytes, true).empty();
    (is_certain ? survey_.suspects : survey_.doubts).insert(std::minmax(earlier.at, later.at));
  }

  void OnMismatch(const WorkgroupState& /*path*/, size_t /*wave*/, uint32_t at, uint32_t /*signal*/,
                  Mismatch /*mismatch*/) override {
    survey_.mismatches.insert(at);
  }

  void OnWait(WorkgroupState& path, size_t wave, uint32_t at) override {
    const auto tried = trial_.find(at);
    const Waits& waits = tried == trial_.end() ? program_.op(at).waits : tried->second;
    for (const Counter counter : waits.counters() & subject_.direct_counters()) {
      const int latest = path.ordering.LatestDirect(wave, counter);
      int& slack = survey_.slack.try_emplace({at, counter}, latest).first->second;
      slack = std::min(slack, latest);
    }
    path.ordering.Wait(wave, waits, is_one_unit());
  }

  void OnStore(const WorkgroupState& path, size_t wave, uint32_t at) override {
    if (path.ordering.HasDirectInFlight(wave)) survey_.exposed.insert(at);
  }

  const std::map<uint32_t, Waits>& trial_;
  Survey survey_;
  bool has_skipped_ = false;
  absl::flat_hash_set<uint32_t> resolved_;
  absl::flat_hash_set<uint32_t> unresolved_;
  absl::flat_hash_set<uint32_t> lost_in_merge_;
  std::deque<State> states_;
  absl::flat_hash_map<uint64_t, std::vector<size_t>> by_place_;
  std::priority_queue<std::pair<uint32_t, size_t>, std::vector<std::pair<uint32_t, size_t>>, std::greater<>> waiting_;
};

}  // namespace

Survey SurveyPaths(const RaceSubject& subject, const Dispatch& dispatch, LaneSlice& slice, int64_t budget,
                   const std::map<uint32_t, Waits>& trial) {
  return Surveyor(subject, dispatch, slice, budget, trial).Run();
}

}  // namespace wavecnt::inline verifier
