#include "verifier/counters/in_flight.h"

#include <algorithm>

#include "verifier/walk.h"

namespace wavecnt::inline verifier {
namespace {

uint8_t BarrierId(const Operation& op) { return static_cast<uint8_t>(op.immediate); }

// The first direct load on a path is overdue, and so is one that is issued again before any wait on its counter.
void AddDirectLoad(Pending direct_load, InFlight& state) {
  direct_load.hold = Hold::kDirectLoad;
  const auto before = std::ranges::find(state, direct_load.Key(), &Pending::Key);
  const bool came_round = before != state.end();
  Pending overdue = came_round ? *before : direct_load;
  overdue.hold = Hold::kOverdueDirectLoad;
  const bool is_first = std::erase_if(state, [](const Pending& p) { return p.hold == Hold::kNoDirectLoadYet; }) > 0;
  if (is_first) overdue.younger = 0;
  if (is_first || came_round) JoinInFlight(state, {overdue});
  PutEntry(state, direct_load);
}

// A VALU may write a lane that is not active, and a translation is the whole wave's.
bool HoldsLanes(const Pending& pending) {
  return pending.registers.IsVector() && pending.producer != kNowhere &&
         !(kExpertEvents | kTranslationEvents | Events{Event::kParamLoad}).Has(pending.event);
}

bool EndsWithItsReader(const Pending& pending) {
  return pending.hold == Hold::kSource || pending.hold == Hold::kTranslation;
}

bool MayAcquire(const Operation& op) {
  return op.IsVmem() && !op.Has(Trait::kLoadsToLds) &&
         (op.Has(Trait::kAtomic) || (op.Has(Trait::kLoad) && op.scope != Scope::kNone));
}

}  // namespace

bool JoinInFlight(InFlight& into, const InFlight& from) {
  return JoinEntries(into, from, [](Pending& kept, const Pending& other) {
    bool changed = other.younger < kept.younger;
    if (changed) {
      kept.younger = other.younger;
      kept.producer = other.producer;
    }
    changed = changed || (kept.masks & other.masks) != kept.masks;
    kept.masks = kept.masks & other.masks;
    for (size_t counter = 0; counter < kCompletionCounters; ++counter) {
      changed = changed || other.later_readers[counter] < kept.later_readers[counter];
      kept.later_readers[counter] = std::min(kept.later_readers[counter], other.later_readers[counter]);
    }
    return changed;
  });
}

InFlightRules::InFlightRules(const Program& program, const Function& function, const LaneMasks* lanes)
    : program_(program), function_(function), lanes_(lanes), queues_(program.target, function.memory_ordered()) {}

InFlight InFlightRules::OnEntry() const {
  InFlight state;
  if (program_.traits.Has(Trait::kLoadsToLds)) state.push_back({.hold = Hold::kNoDirectLoadYet});
  if (!function_.callable) return state;
  for (const Event event : queues_.CallerEvents()) {
    state.push_back({.event = event});
    const Hold hold = kSourceEvents.Has(event) ? Hold::kSource : Hold::kResult;
    for (const RegisterRange registers : CallerRegisters(event)) {
      state.push_back({.registers = registers, .event = event, .hold = hold});
    }
  }
  return state;
}

bool InFlightRules::IsRetiredBy(const Pending& pending, const Waits& waits) const {
  if (pending.hold == Hold::kNoDirectLoadYet) return false;
  if (waits[queues_[pending.event].counter] <= pending.younger) return true;
  if (pending.hold == Hold::kLdsAccess) {
    // Within one compute unit, an LDS access that has read its sources is ahead of any other wave's.
    const bool one_unit = !function_.descriptor || !function_.descriptor->workgroup_processor_mode;
    return one_unit && waits[Counter::kVmVsrc] == 0;
  }
  if (!EndsWithItsReader(pending)) return false;
  for (size_t counter = 0; counter < kCompletionCounters; ++counter) {
    if (waits[static_cast<Counter>(counter)] < pending.later_readers[counter]) return true;
  }
  return false;
}

void InFlightRules::Wait(const Waits& waits, InFlight& state) const {
  if (waits.empty()) return;
  bool retires_direct_load = false;
  std::erase_if(state, [&](const Pending& pending) {
    const bool retired = IsRetiredBy(pending, waits);
    retires_direct_load = retires_direct_load || (retired && pending.hold == Hold::kDirectLoad);
    return retired;
  });
  if (!program_.traits.Has(Trait::kLoadsToLds)) return;
  // A pipeline's wait is in its place even on a path that skips the prologue and so gives it nothing to retire.
  if (retires_direct_load)
    std::erase_if(state, [](const Pending& pending) { return pending.hold == Hold::kNoDirectLoadYet; });
  InFlight passed;
  std::erase_if(state, [&](Pending pending) {
    if (pending.hold != Hold::kDirectLoad || !waits.counters().Has(queues_[pending.event].counter)) return false;
    pending.wait_has_passed = true;
    JoinInFlight(passed, {pending});
    return true;
  });
  JoinInFlight(state, passed);
}

void InFlightRules::Before(uint32_t at, InFlight& state) const {
  const Instruction& instruction = program_.instructions[at];
  const Operation& op = *instruction.op;
  // Code that is not known may have waited, and is reported as unchecked.
  if (op.unit == Unit::kUnknown) state.clear();
  Wait(op.waits, state);
  if (!has_implicit_waits_) return;
  if (const Events finished = ImplicitlyFinished(op, instruction.mode); !finished.empty())
    std::erase_if(state, [&](const Pending& pending) { return finished.Has(pending.event); });
  if (op.Is(Special::kBarrierWait)) {
    std::erase_if(state, [&](const Pending& pending) {
      return pending.registers == Registers(kScc) && pending.barrier == BarrierId(op);
    });
  }
  if (!op.IsVmem()) return;
  Waits implied;
  for (const Pending& pending : state) {
    if (pending.event != Event::kVectorTranslation || !AwaitsTranslation(op, instruction.mode, pending.registers))
      continue;
    // Only what is in flight on every path can vouch for the rest.
    if (program_.RunsStraight(pending.producer, at)) implied.Require(Counter::kX, pending.younger);
  }
  Wait(implied, state);
}

void InFlightRules::CountLaterReaders(Events events, Pending& source) const {
  for (const Event event : events) {
    const size_t counter = Index(queues_[event].counter);
    if (counter < kCompletionCounters && source.later_readers[counter] < 64) ++source.later_readers[counter];
  }
}

void InFlightRules::Advance(uint32_t at, InFlight& state) const {
  const Instruction& instruction = program_.instructions[at];
  const Operation& op = *instruction.op;
  const bool callee_drains =
      instruction.transfer == Transfer::kCall && program_.target.convention == CallingConvention::kLlvm;
  if (callee_drains || instruction.transfer == Transfer::kUnknown) Wait(Waits::Zero(kCallCounters), state);
  if (lanes_ != nullptr && lanes_->ChangesAt(at)) {
    // Most entries are on the same lanes as the one before.
    std::optional<MaskBits> before;
    MaskBits after;
    for (Pending& pending : state) {
      if (!HoldsLanes(pending)) continue;
      if (std::exchange(before, pending.masks) != pending.masks) after = lanes_->After(at, pending.masks);
      pending.masks = after;
    }
  }
  const Events events = EventsInMode(op, instruction.mode);
  if (events.empty()) return;
  const int counts = op.Has(Trait::kScaled) ? 2 : 1;
  const bool reads_memory = op.traits.HasAny({Trait::kLoad, Trait::kAtomic}) && !op.IsSmem();
  const bool counts_readers = !(events - kAluEvents).empty();
  bool may_lose_some = false;
  for (Pending& pending : state) {
    const Queue& queue = queues_[pending.event];
    if (pending.hold != Hold::kNoDirectLoadYet && queue.in_order_with.HasAny(events)) {
      pending.younger = static_cast<uint8_t>(pending.younger + counts);
      if (counts_readers && EndsWithItsReader(pending)) CountLaterReaders(events, pending);
    }
    may_lose_some = may_lose_some || pending.younger >= queue.capacity || pending.hold == Hold::kAcquire;
  }
  if (!may_lose_some) return;
  std::erase_if(state, [&](const Pending& pending) {
    // An invalidate belongs to the latest access that could be an acquire. A plain load can be one too.
    const bool returns_nothing = pending.event == Event::kStore || pending.event == Event::kFlatStore;
    const bool superseded = pending.hold == Hold::kAcquire && (MayAcquire(op) || (reads_memory && returns_nothing));
    return superseded || pending.younger >= queues_[pending.event].capacity;
  });
}

void InFlightRules::AddEntries(uint32_t at, InFlight& state) const {
  const Instruction& instruction = program_.instructions[at];
  const Operation& op = *instruction.op;
  const Events events = EventsInMode(op, instruction.mode);
  for (const Event event : events) {
    for (const Operand& operand : op.operands) {
      if (!Holds(event, operand)) continue;
      Pending pending = {.registers = operand.registers, .event = event, .hold = Hold::kSource, .producer = at};
      if (operand.written) {
        pending.hold = Hold::kResult;
        pending.half = operand.half;
        pending.path = ResultPathOf(op);
        if (op.Is(Special::kBarrierSignal)) pending.barrier = BarrierId(op);
      } else {
        CountLaterReaders(events, pending);
      }
      if (lanes_ != nullptr && HoldsLanes(pending)) {
        // It also stands for an earlier one with the same registers, whose lanes may be others.
        const auto twin = std::ranges::find(state, pending.Key(), &Pending::Key);
        pending.masks = twin == state.end() ? lanes_->OnLanesOf(at) : lanes_->OnLanesOf(at) & twin->masks;
      }
      PutEntry(state, pending);
    }
    AddMarks(at, event, state);
  }
}

void InFlightRules::AddMarks(uint32_t at, Event event, InFlight& state) const {
  const Operation& op = program_.op(at);
  const auto mark = [&](bool wanted, Hold hold) {
    if (wanted) PutEntry(state, {.event = event, .hold = hold, .producer = at});
  };
  const bool lone_invalidate = op.Has(Trait::kInvalidate) && !op.Has(Trait::kWriteback);
  const bool must_drain = function_.callable && program_.target.convention == CallingConvention::kLlvm;
  mark(must_drain && kCallCounters.Has(queues_[event].counter) && !lone_invalidate, Hold::kCounter);
  if (kTranslationEvents.Has(event) && !op.Has(Trait::kAtomic)) {
    Pending translation = {.event = event, .hold = Hold::kTranslation, .producer = at};
    CountLaterReaders(op.events, translation);
    PutEntry(state, translation);
  }
  if (kSourceEvents.Has(event) || event == Event::kFlatLds) return;
  mark(event == Event::kStore && op.Has(Trait::kScratch), Hold::kScratchStore);
  mark(op.Has(Trait::kWriteback), Hold::kWriteback);
  mark(MayAcquire(op), Hold::kAcquire);
  const bool is_unordered = program_.target.Has(Capability::kUnorderedCacheControl);
  const bool is_shared = op.IsVmem() && !op.Has(Trait::kScratch);
  mark(is_unordered && lone_invalidate && op.scope >= Scope::kDevice, Hold::kInvalidate);
  mark(is_unordered && is_shared && op.traits.HasAny({Trait::kStore, Trait::kAtomic}) &&
           (event == Event::kStore || event == Event::kFlatStore || op.Has(Trait::kAtomic)),
       Hold::kDirtying);
  mark(is_shared && op.Has(Trait::kStore) && op.scope >= Scope::kDevice, Hold::kScopedStore);
  mark(op.Has(Trait::kTouchesLds), Hold::kLdsAccess);
  if (op.Has(Trait::kLoadsToLds)) AddDirectLoad({.event = event, .producer = at}, state);
}

void InFlightRules::FollowWithNoLanes(InFlight& state) {
  std::erase_if(state, [](const Pending& pending) { return !LaneMasks::WhereExecIsZero(pending.masks); });
  for (Pending& pending : state) {
    if (HoldsLanes(pending)) pending.masks = LaneMasks::WhereExecIsZero(pending.masks).value_or(MaskBits());
  }
}

void InFlightRules::Follow(Edge edge, InFlight& state) {
  if (edge.taken) std::erase_if(state, [](const Pending& pending) { return kTranslationEvents.Has(pending.event); });
}

}  // namespace wavecnt::inline verifier
