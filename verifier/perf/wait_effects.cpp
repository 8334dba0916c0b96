#include "verifier/perf/wait_effects.h"

#include <algorithm>

#include "analysis/dataflow.h"
#include "verifier/counters/conflicts.h"
#include "verifier/fix/placement.h"

namespace wavecnt::inline verifier {
namespace {

bool Varies(const Program& program, uint32_t at) { return program.instructions[at].variance != Variance::kNone; }

// An entry has the fewest younger operations and later readers of any path, which may be none. On another path, a wait
// for `limit` may retire it.
void AssumeOldEnough(const QueueModel& queues, const Cohorts& retired, Counter counter, int limit, Pending& pending) {
  if (queues[pending.event].counter == counter) {
    if (std::ranges::count(retired.all(), pending.event, &Cohort::event) > 0)
      pending.younger = static_cast<uint8_t>(std::max<int>(pending.younger, limit));
  } else if (Index(counter) < kCompletionCounters && !retired.all().empty()) {
    uint8_t& readers = pending.later_readers[Index(counter)];
    readers = static_cast<uint8_t>(std::max<int>(readers, limit + 1));
  }
}

}  // namespace

Counters TunedCounters(const Selection& rules) {
  return rules.assumes_plain ? kTunableCounters : kTunableCounters - Counters{Counter::kStore};
}

WaitEffects::WaitEffects(const Check& check, const std::vector<Block>& blocks, const std::set<uint32_t>& pinned,
                         std::optional<State> entry)
    : check_(check),
      blocks_(blocks),
      counters_(TunedCounters(check.rules)),
      rules_(check.program, check.function),
      entry_(entry ? *std::move(entry) : State{rules_.OnEntry(), Outstanding::OnEntry(check.function)}) {
  const Program& program = check.program;
  states_ = Solve(blocks_, *this);
  for (size_t index = 0; index < blocks.size(); ++index) {
    State state = states_[index];
    bool opens_function = blocks[index].begin == check.function.entry() && !check.function.descriptor;
    uint32_t clause_end = 0;  // Without a wait of its own, a clause would take in what follows it.
    for (uint32_t at = blocks[index].begin; at < blocks[index].end; Step(at++, state)) {
      const Operation& op = program.op(at);
      if (op.Is(Special::kClause)) clause_end = at + 1 + ClauseLength(op);
      opens_function = opens_function && op.IsPadding();
      if (!op.Is(Special::kWait) || opens_function || program.annotation(at).keep || Varies(program, at) ||
          pinned.contains(at) || at < clause_end)
        continue;
      const Counters fields = CountersOfEncoding(program.target.family(), op.wait_encoding, op.wait_counter);
      for (const Counter counter : (op.waits.counters() & fields & counters_)) Note(blocks[index], at, counter, state);
    }
  }
}

void WaitEffects::Note(const Block& block, uint32_t wait, Counter counter, const State& state) {
  const Waits waits = check_.program.op(wait).waits.Only({counter});
  if (!state.outstanding.CanStall(counter, waits[counter])) {
    idle_.emplace(wait, counter);
    return;
  }
  // A wait above 0 for operations that finish in any order retires none in particular, so nothing says what it is for.
  const auto is_unordered = [&](const Cohort& cohort) {
    const Queue& queue = rules_.queues()[cohort.event];
    return queue.counter == counter && !queue.ordered() && waits[counter] > 0;
  };
  const bool may_order =
      check_.rules.assumes_plain ? state.outstanding.IsUnknown(counter) : state.outstanding.IsGuarded(counter);
  if (may_order || std::ranges::any_of(state.cohorts.all(), is_unordered) ||
      check_.program.annotation(wait).ignored.rules.Has(Rule::kExcessiveWait))
    return;
  const Retired here = RetiredBy(block, wait, counter, state);
  Retired& retired = movable_[{wait, counter}];
  JoinInFlight(retired.holds, here.holds);
  retired.cohorts.Join(here.cohorts);
}

// All that it retires on some path, since a later branch may let only that path use it.
Retired WaitEffects::RetiredBy(const Block& block, uint32_t wait, Counter counter, const State& state) const {
  const Waits waits = check_.program.op(wait).waits.Only({counter});
  Retired retired = {{}, Cohorts(state.cohorts).Wait(counter, waits[counter], rules_.queues())};
  for (Pending pending : state.in_flight) {
    // The cohorts stand for the direct loads.
    if (RuleOf(pending) == Rule::kLdsDmaWait) continue;
    const bool is_alike_on_all_paths = block.begin <= pending.producer && pending.producer < wait;
    if (!is_alike_on_all_paths) AssumeOldEnough(rules_.queues(), retired.cohorts, counter, waits[counter], pending);
    if (rules_.IsRetiredBy(pending, waits)) retired.holds.push_back(pending);
  }
  return retired;
}

// The checks retire an entry once its counter is full. Tuning does not count on that: as with the cohorts, the entry
// stays at the oldest age.
void WaitEffects::Advance(uint32_t at, InFlight& holds) const {
  const Events events = check_.program.op(at).events;
  for (Pending& pending : holds) {
    const Queue& queue = rules_.queues()[pending.event];
    if (queue.in_order_with.HasAny(events) && kTunableCounters.Has(queue.counter) && pending.younger > 0 &&
        pending.younger + 1 == queue.capacity)
      --pending.younger;
  }
  rules_.Advance(at, holds);
}

WaitEffects::State WaitEffects::After(uint32_t block) const {
  State state = states_[block];
  Transfer(blocks_[block], state);
  return state;
}

WaitEffects::State WaitEffects::Flushed(State state, Counter counter) const {
  rules_.Wait(Waits::Zero({counter}), state.in_flight);
  state.outstanding.Wait(Waits::Zero({counter}));
  state.cohorts.Wait(counter, 0, rules_.queues());
  return state;
}

bool WaitEffects::Join(State& into, const State& from) {
  const bool holds_more = JoinInFlight(into.in_flight, from.in_flight);
  const bool has_more_cohorts = into.cohorts.Join(from.cohorts);
  return into.outstanding.Join(from.outstanding) || holds_more || has_more_cohorts;
}

void WaitEffects::Transfer(const Block& block, State& state) const {
  for (uint32_t at = block.begin; at < block.end; ++at) Step(at, state);
}

void WaitEffects::Step(uint32_t at, State& state) const {
  const Operation& op = check_.program.op(at);
  if (Varies(check_.program, at)) state.outstanding.Forget(kTunableCounters);
  rules_.Before(at, state.in_flight);
  Advance(at, state.in_flight);
  rules_.AddEntries(at, state.in_flight);
  state.outstanding.Wait(op.waits);
  state.outstanding.Issue(check_.program.instructions[at], rules_.queues());
  for (const Counter counter : (op.waits.counters() & counters_))
    state.cohorts.Wait(counter, op.waits[counter], rules_.queues());
  if (op.events.empty()) return;
  state.cohorts.Advance(op, rules_.queues());
  state.cohorts.Add(op, rules_.queues(), counters_);
}

}  // namespace wavecnt::inline verifier
