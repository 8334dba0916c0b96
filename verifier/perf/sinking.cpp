#include "verifier/perf/sinking.h"

#include <algorithm>
#include <bit>
#include <map>

#include "analysis/dataflow.h"
#include "analysis/loops.h"
#include "support/disjoint_sets.h"
#include "verifier/counters/conflicts.h"
#include "verifier/fix/placement.h"
#include "verifier/perf/load_sources.h"

namespace wavecnt::inline verifier {
namespace {

constexpr size_t kMostLatestWaits = 4;

// A wait in the new code, or a threshold of the old that has been taken away.
struct Placed {
  uint32_t at = 0;
  int limit = Waits::kNone;
  uint32_t group = kNowhere;
  uint32_t earliest = 0;
  bool is_old = false;

  bool operator==(const Placed&) const = default;
};
using Plan = std::vector<std::vector<Placed>>;  // By block.

// The headers and last latches of some loops. A block between may be no part of one, and a part may come later; but
// these only say where a debt is paid early.
using LoopBlocks = std::map<uint32_t, uint32_t>;

class Sinker {
 public:
  struct State {
    Retired owed;
    uint32_t group = kNowhere;  // One of the waits that have left debts.
    absl::InlinedVector<uint32_t, kMostLatestWaits> latest_waits = {};

    bool empty() const { return owed.holds.empty() && owed.cohorts.all().empty(); }
    bool has_apart() const { return std::ranges::any_of(owed.cohorts.all(), &Cohort::is_apart); }
  };

  // What a loop of `flushed` needs of the debts is paid on the way into it.
  Sinker(const Check& check, const WaitEffects& effects, Counter counter, const Reach& reach, const LoopBlocks& flushed)
      : check_(check),
        program_(check.program),
        sites_(Sites::EachAlone(program_)),
        effects_(effects),
        rules_(effects.rules()),
        counter_(counter),
        reach_(reach),
        flushed_(flushed),
        plan_(effects.blocks().size()),
        passes_(effects.blocks().size()) {
    Solve(effects.blocks(), *this);
  }

  const Plan& plan() const { return plan_; }
  bool has_entered_loop() const { return has_entered_loop_; }

  static State Entry() { return {}; }

  bool Join(State& into, const State& from) {
    const bool joins_group = into.group == kNowhere && from.group != kNowhere;
    if (from.group != kNowhere) Enlist(from.group, into);
    const bool holds_more = JoinInFlight(into.owed.holds, from.owed.holds);
    const size_t waits = into.latest_waits.size();
    for (const uint32_t wait : from.latest_waits) {
      if (into.latest_waits.size() < kMostLatestWaits && std::ranges::count(into.latest_waits, wait) == 0)
        into.latest_waits.push_back(wait);
    }
    return into.owed.cohorts.Join(from.owed.cohorts) || holds_more || joins_group || into.latest_waits.size() > waits;
  }

  void Transfer(const Block& block, State& state) {
    const auto index = static_cast<uint32_t>(&block - effects_.blocks().data());
    std::vector<Placed>& placed = plan_[index];
    placed.clear();
    passes_[index] = {};
    for (uint32_t at = block.begin; at < block.end; ++at) {
      const Operation& op = program_.op(at);
      if (const Retired* retired = op.Is(Special::kWait) ? DebtsOf(at, state) : nullptr) {
        TakeAway(at, *retired, state);
        placed.push_back({.at = at, .group = at, .is_old = true});
      } else if (!state.empty()) {
        // Of two like waits in a row, it is the second that does nothing, even if that one must stay.
        if (op.waits[counter_] == NeedOfAll(state) && OldWaitBefore(block, at, placed) != nullptr)
          Pay(block, at, op.waits[counter_], state, placed);
        PayByOwnWaits(at, state);
      }
      if (!state.empty()) {
        Pay(block, at, at + 1 == block.end ? NeedAtEnd(index, state) : NeedAt(block, at, state), state, placed);
        CountPasses(op, state, passes_[index]);
        effects_.Advance(at, state.owed.holds);
        state.owed.cohorts.Advance(op, rules_.queues());
      }
      if (state.empty()) state.group = kNowhere;
      if (!state.latest_waits.empty() && !state.has_apart()) state.latest_waits.clear();
    }
  }

  void AddMoves(Sunk& sunk) {
    std::map<uint32_t, std::vector<Edit>> groups;
    for (const std::vector<Placed>& block : plan_) {
      for (const Placed& placed : block) {
        const int before = placed.is_old ? program_.op(placed.at).waits[counter_] : Waits::kNone;
        if (placed.is_old) sunk.moves.erase({placed.at, counter_});
        Waits waits;
        waits.Set(counter_, placed.limit);
        std::vector<Edit>& edits = groups[groups_.Find(placed.group)];
        if (placed.limit > before) edits.push_back({placed.at, SetThreshold{counter_, placed.limit}});
        if (placed.limit < before) edits.push_back({placed.at, AddWait{waits}, placed.earliest});
      }
    }
    for (auto& [group, edits] : groups) {
      std::ranges::stable_sort(edits, {}, &Edit::instruction);
      const auto first = std::ranges::find_if(edits, &Edit::Loosens);
      if (first == edits.end()) continue;
      std::rotate(edits.begin(), first, first + 1);
      const Threshold threshold = {edits.front().instruction, counter_};
      sunk.moves[threshold] = {counter_, std::move(edits), reach_.leeway.contains(threshold)};
    }
    for (const Passes& passes : passes_) {
      sunk.passes += passes.all;
      for (const auto& [wait, count] : passes.after) sunk.passes_after[{wait, counter_}] += count;
    }
    sunk.hold_direct_loads.merge(hold_direct_loads_);
  }

 private:
  struct Passes {
    int64_t all = 0;
    std::map<uint32_t, int64_t> after;
  };

  bool Varies(uint32_t at) const { return program_.instructions[at].variance != Variance::kNone; }
  bool IsClosed(uint32_t at) const { return !sites_.CanResize(at); }

  void Enlist(uint32_t wait, State& state) {
    if (state.group != kNowhere) groups_.Unite(state.group, wait);
    state.group = std::min(state.group, wait);
  }

  // What is owed without this wait; null if it stays. An idle wait is no longer idle once direct loads are left in
  // flight up to it, so it then moves with the others, and adds no debt of its own.
  const Retired* DebtsOf(uint32_t wait, const State& state) const {
    const auto movable = effects_.movable().find({wait, counter_});
    if (movable != effects_.movable().end()) return &movable->second;
    return state.has_apart() && effects_.idle().contains({wait, counter_}) ? &nothing_ : nullptr;
  }

  void TakeAway(uint32_t wait, const Retired& retired, State& state) {
    const auto given = reach_.leeway.find({wait, counter_});
    const int leeway = given == reach_.leeway.end() ? program_.op(wait).waits[counter_] : given->second;
    Cohorts cohorts = retired.cohorts;
    cohorts.SetApartBelow(leeway);
    state.owed.cohorts.KeepApartBelow(leeway);
    state.owed.cohorts.Join(cohorts);
    const auto is_held = [](const Cohort& cohort) { return cohort.traffic == Traffic::kDirect && !cohort.is_apart; };
    if (std::ranges::any_of(state.owed.cohorts.all(), is_held)) hold_direct_loads_.emplace(wait, counter_);
    JoinInFlight(state.owed.holds, retired.holds);
    Enlist(wait, state);
    state.latest_waits = {wait};
  }

  static void CountPasses(const Operation& op, const State& state, Passes& passes) {
    for (const Cohort& cohort : state.owed.cohorts.all()) {
      if (!cohort.is_apart || (!op.IsMemory() && !IsWorkgroupBarrier(op))) continue;
      passes.all += std::popcount(cohort.ages);
      for (const uint32_t wait : state.latest_waits) passes.after[wait] += std::popcount(cohort.ages);
    }
  }

  void Retire(const Waits& waits, State& state) const {
    rules_.Wait(waits, state.owed.holds);
    state.owed.cohorts.Wait(counter_, waits[counter_], rules_.queues());
  }

  // The thresholds on other counters may be moved too, and the idle ones dropped.
  void PayByOwnWaits(uint32_t at, State& state) const {
    const Operation& op = program_.op(at);
    if (!op.Is(Special::kWait)) return rules_.Before(at, state.owed.holds);
    Counters staying = op.waits.counters() - kTunableCounters;
    staying.AddIf(!effects_.idle().contains({at, counter_}), counter_);
    Retire(op.waits.Only(staying), state);
  }

  int NeedOfHold(const Pending& pending) const {
    if (rules_.queues()[pending.event].counter == counter_) return pending.younger;
    // A finished operation also frees its sources, which other counters track.
    return std::clamp<int>(pending.later_readers[Index(counter_)], 1,
                           CounterMaximum(program_.target.family(), counter_)) -
           1;
  }

  int NeedOfAll(const State& state, bool spares_apart = false) const {
    int need = Waits::kNone;
    for (const Pending& pending : state.owed.holds) need = std::min(need, NeedOfHold(pending));
    for (const Cohort& cohort : state.owed.cohorts.all()) {
      if (!spares_apart || !cohort.is_apart) need = std::min(need, std::countr_zero(cohort.ages));
    }
    return need;
  }

  bool MayPass(const Cohort& cohort, uint32_t at) const {
    const Instruction& instruction = program_.instructions[at];
    const Operation& op = *instruction.op;
    const bool is_local_branch = op.HasBranchOffset() && kLocalTransfers.Has(instruction.transfer);
    if (cohort.is_apart) {
      // No wave touches this direct load's bytes of LDS yet. But it must have read its source before any write to
      // memory.
      if (IsWorkgroupBarrier(op)) return op.Is(Special::kBarrierWait) || reach_.open_barriers.contains(at);
      if (is_local_branch || (op.IsLds() && TrafficOf(op) != Traffic::kOrdering)) return true;
      if (IsKeptInOrder(cohort, op, rules_.queues())) return true;
    } else if (cohort.traffic == Traffic::kDirect && !check_.rules.assumes_plain) {
      return false;
    }
    if (IsQuiet(op)) return true;
    if (!check_.rules.assumes_plain) return IsKeptInOrder(cohort, op, rules_.queues());
    const bool is_plain = cohort.traffic != Traffic::kOrdering;
    if (instruction.transfer == Transfer::kEnd) return is_plain && cohort.traffic != Traffic::kDirect;
    if (op.HasBranchOffset()) return is_plain && is_local_branch;
    // Only a wait for 0 would retire it, and that would then be a wait for the later one too.
    for (const Event event : (rules_.queues()[cohort.event].ordered() ? Events() : op.events)) {
      if (event != cohort.event && rules_.queues()[event].counter == counter_) return false;
    }
    return IsUnorderedIfPlain(cohort, op, reach_.sharing_bytes && !reach_.sharing_bytes->contains(at));
  }

  int NeedOf(uint32_t at, const State& state) const {
    int need = Waits::kNone;
    // A wait needs nothing, unless it takes its count from a register.
    if (program_.op(at).Is(Special::kWait) && program_.op(at).operands.empty()) return need;
    if (reach_.in_doubt.contains(at)) return NeedOfAll(state);
    for (const Cohort& cohort : state.owed.cohorts.all()) {
      if (!MayPass(cohort, at)) need = std::min(need, std::countr_zero(cohort.ages));
    }
    for (const Pending& pending : state.owed.holds) {
      if (NeedOfHold(pending) < need && FindConflict(program_, rules_.queues(), at, pending, false))
        need = NeedOfHold(pending);
    }
    return need;
  }

  // It also meets the needs of those after it that no wait can stand before: in its clause, or in an included file.
  int NeedAt(const Block& block, uint32_t at, const State& state) const {
    uint32_t end = std::min(block.end, at + 1 + ClauseLength(program_.op(at)));
    while (!IsClosed(at) && end < block.end && IsClosed(end)) ++end;
    if (end == block.end && IsClosed(end - 1)) return NeedOfAll(state);
    int need = NeedOf(at, state);
    for (uint32_t later = at + 1; later <= end && later < block.end; ++later) {
      if (Varies(later)) return NeedOfAll(state);
      if (later < end) need = std::min(need, NeedOf(later, state));
    }
    return need;
  }

  int NeedAtEnd(uint32_t index, const State& state) {
    const std::vector<Block>& blocks = effects_.blocks();
    const uint32_t last = blocks[index].end - 1;
    const bool ends = program_.instructions[last].transfer == Transfer::kEnd && check_.rules.assumes_plain;
    if (!ends && blocks[index].successors.empty()) return NeedOfAll(state);
    int need = NeedOf(last, state);
    if (!ends && !reach_.crosses_blocks) need = std::min(need, NeedOfAll(state, true));
    for (const Edge edge : blocks[index].successors) {
      if (IsClosed(blocks[edge.block].begin)) return NeedOfAll(state);
      const auto loop = edge.block > index ? flushed_.find(edge.block) : flushed_.end();
      if (loop == flushed_.end()) continue;
      has_entered_loop_ = true;
      for (uint32_t inside = loop->first; inside <= loop->second; ++inside) {
        for (uint32_t at = blocks[inside].begin; at < blocks[inside].end && need > 0; ++at)
          need = std::min(need, NeedOf(at, state));
      }
    }
    return need;
  }

  // An original wait that stands before `at`, with only padding between them; null if there is none.
  Placed* OldWaitBefore(const Block& block, uint32_t at, std::vector<Placed>& placed) const {
    while (at > block.begin && program_.op(at - 1).IsPadding()) --at;
    const auto old =
        std::ranges::find_if(std::ranges::lower_bound(placed, at, {}, &Placed::at), placed.end(), &Placed::is_old);
    return old == placed.end() ? nullptr : &*old;
  }

  void Pay(const Block& block, uint32_t at, int need, State& state, std::vector<Placed>& placed) {
    if (need == Waits::kNone) return;
    if (Placed* old = OldWaitBefore(block, at, placed); old == nullptr) {
      placed.push_back({at, need, state.group, placed.empty() ? block.begin : placed.back().at + 1});
    } else {
      old->limit = std::min(old->limit, need);
      old->earliest = old->at;
      groups_.Unite(old->group, state.group);
    }
    Waits waits;
    waits.Set(counter_, need);
    Retire(waits, state);
  }

  const Check& check_;
  const Program& program_;
  Sites sites_;
  const WaitEffects& effects_;
  const InFlightRules& rules_;
  Counter counter_;
  const Reach& reach_;
  const LoopBlocks& flushed_;
  const Retired nothing_ = {};
  Plan plan_;
  std::vector<Passes> passes_;  // By block.
  std::set<Threshold> hold_direct_loads_;
  DisjointSets groups_;
  bool has_entered_loop_ = false;
};

bool HaveSameWaits(const std::vector<Placed>& a, const std::vector<Placed>& b) {
  const auto wait = [](const Placed& placed) { return std::pair(placed.at, placed.limit); };
  return std::ranges::equal(a, b, {}, wait, wait);
}

// A debt that is carried into a loop may make a wait there stricter in every iteration. Only then is it paid before.
void SinkOnCounter(const Check& check, const WaitEffects& effects, Counter counter, const Reach& reach,
                   LoopBlocks loops, Sunk& sunk) {
  Sinker flushing(check, effects, counter, reach, loops);
  if (!flushing.has_entered_loop()) return flushing.AddMoves(sunk);
  const LoopBlocks none;
  const Sinker carrying(check, effects, counter, reach, none);
  std::erase_if(loops, [&](const auto& loop) {
    const size_t count = loop.second - loop.first + 1;
    return std::ranges::equal(std::span(flushing.plan()).subspan(loop.first, count),
                              std::span(carrying.plan()).subspan(loop.first, count), HaveSameWaits);
  });
  Sinker(check, effects, counter, reach, loops).AddMoves(sunk);
}

}  // namespace

Sunk SinkWaits(const Check& check, const WaitEffects& effects, const Reach& reach) {
  Counters counters;
  for (const auto& [threshold, retired] : effects.movable()) counters.Add(threshold.second);
  LoopBlocks loops;
  if (reach.crosses_blocks && !counters.empty()) {
    const LoopNest nest(effects.blocks());
    for (uint32_t header = 0; header < effects.blocks().size(); ++header) {
      if (nest.last_latch[header] != kNowhere && nest.height[header] <= kHighestTunedLoop)
        loops[header] = nest.last_latch[header];
    }
  }
  Sunk sunk;
  for (const auto& [wait, counter] : effects.idle())
    sunk.moves[{wait, counter}] = {counter, {{wait, SetThreshold{counter, Waits::kNone}}}};
  for (const Counter counter : counters) SinkOnCounter(check, effects, counter, reach, loops, sunk);
  return sunk;
}

}  // namespace wavecnt::inline verifier
