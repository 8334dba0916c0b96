#include "verifier/perf/address_trials.h"

#include <algorithm>
#include <climits>
#include <utility>

#include "verifier/fix/apply.h"
#include "verifier/fix/placement.h"
#include "verifier/perf/load_sources.h"
#include "verifier/races/race_check.h"

namespace wavecnt::inline verifier {
namespace {

// Work is counted in passes of the sinker, so that it grows only as the kernel does. Once it is spent, a wait may stay
// stricter than it must be.
constexpr int kWorkOfSearch = 25;
constexpr int kWorkOnAllWaits = 24 * kWorkOfSearch;
constexpr int kWorkOnSingleWaits = 8 * kWorkOfSearch;
constexpr int kMostSharingRounds = 4;

using Leeways = std::map<Threshold, int>;

// What is known of the leeway that one wait can have.
struct LeewayRange {
  int first = 0;  // As the code has it.
  int safe = 0;
  int too_much = 0;
  int useless = INT_MAX;       // No load that old gets any further, as the other waits stand.
  bool may_have_more = false;  // It was blamed for a race along with others.

  // Most waits can have none, so the steps start small.
  std::optional<int> Next() const {
    const int bound = std::min(too_much, useless);
    if (safe + 1 >= bound) return std::nullopt;
    const int doubled = safe + 1 + (safe - first);
    const int halfway = (safe + bound) / 2;
    return std::min(doubled, halfway);
  }
};

class AddressTrials {
 public:
  AddressTrials(const Check& check, const WaitEffects& effects, const Reach& reach)
      : check_(check),
        effects_(effects),
        sites_(Sites::EachAlone(check.program)),
        reach_(reach),
        best_(SinkWaits(check, effects, reach)) {}

  // First tries more leeway at all the waits at once, with one search for races. A race may not show which wait had
  // too much, so each wait is then tried alone.
  void WidenLeeway() {
    if (best_.hold_direct_loads.empty()) return;
    reach_.open_barriers = BarriersOpenToLoads(check_.program, check_.function);
    work_left_ = kWorkOnAllWaits;
    while (WidenTogether(best_.hold_direct_loads)) {
    }
    work_left_ = kWorkOnSingleWaits;
    for (auto& [threshold, range] : ranges_) {
      if (range.may_have_more) range.too_much = NoWait(threshold);
    }
    for (bool has_grown = ranges_.size() > 1; std::exchange(has_grown, false);) {
      for (const Threshold& threshold : std::set(best_.hold_direct_loads))
        has_grown = WidenTogether({threshold}) || has_grown;
    }
  }

  // Takes a direct load and an LDS access to share no byte, until the search shows that they may.
  void PassOtherBytes() {
    Reach reach = reach_;
    std::set<uint32_t>& sharing_bytes = reach.sharing_bytes.emplace();
    for (int round = 0; round < kMostSharingRounds; ++round) {
      Sunk sunk = SinkWaits(check_, effects_, reach);
      const std::optional<std::set<uint32_t>> racing = sunk.moves == best_.moves ? std::nullopt : RacingAfter(sunk);
      if (!racing) return;
      if (racing->empty()) {
        best_ = std::move(sunk);
        return;
      }
      sharing_bytes.insert(racing->begin(), racing->end());
    }
  }

  Moves Take() && { return std::move(best_.moves); }

 private:
  int NoWait(Threshold threshold) const { return CounterMaximum(check_.program.target.family(), threshold.second); }

  Sunk SinkWith(const Leeways& leeways) {
    Reach reach = reach_;
    for (const auto& [threshold, leeway] : leeways) reach.leeway[threshold] = leeway;
    --work_left_;
    return SinkWaits(check_, effects_, reach);
  }

  // Returns whether any wait has got more leeway. Older loads then reach the next wait, so it is worth another round.
  bool WidenTogether(const std::set<Threshold>& thresholds) {
    std::vector<Threshold> wanted;
    for (const Threshold& threshold : thresholds) {
      if (!check_.Wants(Rule::kExcessiveWait, threshold.first)) continue;
      const int first = check_.program.op(threshold.first).waits[threshold.second];
      ranges_.try_emplace(threshold, LeewayRange{first, first, NoWait(threshold)}).first->second.useless = INT_MAX;
      wanted.push_back(threshold);
    }
    bool has_grown = false;
    while (work_left_ > 0) {
      Leeways trial;
      for (const Threshold& threshold : wanted) {
        if (const std::optional<int> leeway = ranges_[threshold].Next()) trial[threshold] = *leeway;
      }
      if (trial.empty()) break;
      has_grown = Try(std::move(trial)) || has_grown;
    }
    return has_grown;
  }

  // Narrows the range of at least one wait of the trial. Returns whether it has found more leeway to be safe.
  bool Try(Leeways trial) {
    Sunk sunk = SinkWith(trial);
    if (DropUseless(sunk, trial)) {
      if (trial.empty()) return false;
      sunk = SinkWith(trial);
    }
    const std::optional<std::set<uint32_t>> racing = RacingAfter(sunk);
    if (racing && racing->empty()) {
      for (const auto& [threshold, leeway] : trial) ranges_[threshold].safe = reach_.leeway[threshold] = leeway;
      best_ = std::move(sunk);
      return true;
    }
    for (const auto& [threshold, leeway] : racing ? Blamed(trial, *racing) : trial) {
      ranges_[threshold].too_much = leeway;
      ranges_[threshold].may_have_more = trial.size() > 1;
    }
    return false;
  }

  // Drops each wait whose leeway lets loads pass no more than one less would. Returns whether it dropped any.
  bool DropUseless(Sunk& sunk, Leeways& trial) {
    Leeways less;
    for (const auto& [threshold, leeway] : trial) {
      if (leeway - 1 > ranges_[threshold].safe) less[threshold] = leeway - 1;
    }
    Sunk before = less.empty() ? best_ : SinkWith(less);
    const bool is_alone = trial.size() == 1;
    const size_t dropped = std::erase_if(trial, [&](const auto& entry) {
      const auto& [threshold, leeway] = entry;
      const bool passes_more =
          is_alone ? sunk.passes > before.passes : sunk.passes_after[threshold] > before.passes_after[threshold];
      if (!passes_more) ranges_[threshold].useless = leeway;
      return !passes_more;
    });
    return dropped > 0;
  }

  // A guess: the last wait in the text before each read or write that races with a load.
  Leeways Blamed(const Leeways& trial, const std::set<uint32_t>& racing) const {
    Leeways blamed;
    for (const uint32_t at : racing) {
      const auto next = trial.lower_bound({at, Counter{}});
      if (next != trial.begin() && !check_.program.op(at).Has(Trait::kLoadsToLds)) blamed.insert(*std::prev(next));
    }
    return blamed.empty() ? trial : blamed;
  }

  // The accesses that may race once all the moves are made. Nothing if the moves cannot be vouched for.
  std::optional<std::set<uint32_t>> RacingAfter(const Sunk& sunk) {
    work_left_ -= kWorkOfSearch;
    std::vector<Edit> edits;
    for (const auto& [threshold, move] : sunk.moves) edits.insert(edits.end(), move.edits.begin(), move.edits.end());
    const Edited edited = Apply(PlaceEdits(sites_, edits), check_.function);
    const Function& function = edited.program.functions.front();
    const auto originals = [&](const std::set<uint32_t>& instructions) {
      std::set<uint32_t> found;
      for (const uint32_t at : instructions) found.insert(edited.origin[at]);
      return found;
    };
    // A new wait may let a read see what a load has brought, where none could before.
    if (sunk.passes > 0 &&
        !std::ranges::includes(originals(BarriersOpenToLoads(edited.program, function)), reach_.open_barriers))
      return std::nullopt;
    const std::optional<std::set<uint32_t>> racing = AccessesThatMayRace(edited.program, function);
    return racing ? std::optional(originals(*racing)) : std::nullopt;
  }

  const Check& check_;
  const WaitEffects& effects_;
  Sites sites_;
  Reach reach_;  // All that has been confirmed, and what the sinker makes of it.
  Sunk best_;
  std::map<Threshold, LeewayRange> ranges_;
  int work_left_ = 0;
};

}  // namespace

Moves MovesByAddresses(const Check& check, const WaitEffects& effects, const Reach& reach) {
  AddressTrials trials(check, effects, reach);
  trials.WidenLeeway();
  if (check.rules.assumes_plain) trials.PassOtherBytes();
  return std::move(trials).Take();
}

}  // namespace wavecnt::inline verifier
