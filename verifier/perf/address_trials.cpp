#include "verifier/perf/address_trials.h"

#include <algorithm>

#include "verifier/fix/apply.h"
#include "verifier/fix/placement.h"
#include "verifier/perf/load_sources.h"
#include "verifier/races/race_check.h"

namespace wavecnt::inline verifier {
namespace {

// For one kernel, in instructions that the sinker goes through. Past it, a wait may stay stricter than it must be.
constexpr int64_t kLeewayBudget = 2'000'000;
constexpr int64_t kSinkingsPerSearch = 25;  // About what a search costs.
constexpr int kMostSharingRounds = 4;

class AddressTrials {
 public:
  AddressTrials(const Check& check, const WaitEffects& effects, const Reach& reach)
      : check_(check),
        effects_(effects),
        sites_(Sites::EachAlone(check.program)),
        reach_(reach),
        best_(SinkWaits(check, effects, reach)) {
    for (const Block& block : check.function.blocks) size_ += block.end - block.begin;
  }

  // Leeway at one wait lets older loads reach the next, so it goes round until none can have more.
  void WidenLeeway() {
    if (best_.hold_direct_loads.empty()) return;
    reach_.open_barriers = BarriersOpenToLoads(check_.program, check_.function);
    std::map<Threshold, int> too_much;
    for (bool has_grown = true; has_grown;) {
      has_grown = false;
      for (const Threshold& threshold : std::set(best_.hold_direct_loads)) {
        if (!check_.Wants(Rule::kExcessiveWait, threshold.first)) continue;
        const int no_wait = CounterMaximum(check_.program.target.family(), threshold.second);
        has_grown = Widen(threshold, too_much.try_emplace(threshold, no_wait).first->second) || has_grown;
      }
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
  Sunk SinkWith(Threshold threshold, int leeway) {
    Reach reach = reach_;
    reach.leeway[threshold] = leeway;
    budget_ -= size_;
    return SinkWaits(check_, effects_, reach);
  }

  // Most waits can have none, so the steps start small. Returns whether it has got more.
  bool Widen(Threshold threshold, int& too_much) {
    const auto given = reach_.leeway.find(threshold);
    const int before =
        given == reach_.leeway.end() ? check_.program.op(threshold.first).waits[threshold.second] : given->second;
    int safe = before;
    for (int bound = too_much; safe + 1 < bound && budget_ > 0;) {
      const int leeway = std::min(safe + 1 + (safe - before), (safe + bound) / 2);
      Sunk sunk = SinkWith(threshold, leeway);
      if (sunk.passes <= (leeway == safe + 1 ? best_.passes : SinkWith(threshold, leeway - 1).passes)) {
        bound = leeway;  // No load that old gets any further, as the other waits stand.
        continue;
      }
      const std::optional<std::set<uint32_t>> racing = RacingAfter(sunk);
      if (racing && racing->empty()) {
        safe = reach_.leeway[threshold] = leeway;
        best_ = std::move(sunk);
      } else {
        bound = too_much = leeway;
      }
    }
    return safe > before;
  }

  // The accesses that may race once all the moves are made. Nothing if the moves cannot be vouched for.
  std::optional<std::set<uint32_t>> RacingAfter(const Sunk& sunk) {
    budget_ -= kSinkingsPerSearch * size_;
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
  int64_t size_ = 0;
  int64_t budget_ = kLeewayBudget;
};

}  // namespace

Moves MovesByAddresses(const Check& check, const WaitEffects& effects, const Reach& reach) {
  AddressTrials trials(check, effects, reach);
  trials.WidenLeeway();
  if (check.rules.assumes_plain) trials.PassOtherBytes();
  return std::move(trials).Take();
}

}  // namespace wavecnt::inline verifier
