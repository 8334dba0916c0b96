#include "verifier/counters/counter_check.h"

#include <algorithm>
#include <set>

#include "analysis/lds_bytes.h"
#include "models/register_set.h"
#include "verifier/counters/conflicts.h"
#include "verifier/counters/route.h"
#include "verifier/walk.h"

namespace wavecnt::inline verifier {
namespace {

// The registers of some entries.
class HeldRegisters {
 public:
  void Add(RegisterRange registers, bool is_result) { (is_result ? results_ : sources_).Add(registers); }

  // A source stands in the way only of a write.
  bool MayBlock(const Operation& op) const {
    if (!results_.MayMeet(op.touched) && !sources_.MayMeet(op.touched)) return false;
    return std::ranges::any_of(op.operands, [&](const Operand& operand) {
      return operand.indexed || results_.Meets(operand.registers) ||
             (operand.written && sources_.Meets(operand.registers));
    });
  }

 private:
  RegisterSet results_;
  RegisterSet sources_;
};

bool MayTouch(const Operation& op, RegisterRange registers) {
  RegisterSketch sketch;
  sketch.Add(registers);
  return op.touched.Meets(sketch);
}

// What the findings of one fault in the copies of a block have in common. The note has the count of younger operations.
using CounterFault = std::tuple<uint32_t, uint32_t, Rule, std::string>;

CounterFault FaultOf(const Finding& finding) {
  return {finding.instruction, finding.producer, finding.rule, finding.producer_note};
}

class CounterStepper {
 public:
  using State = InFlight;
  static constexpr bool kRepeatsItself = true;

  CounterStepper(const Check& check, Probes* probes, const LaneMasks* lanes)
      : check_(check), probes_(probes), lanes_(lanes), rules_(check.program, check.function, lanes) {}

  State Entry() const { return rules_.OnEntry(); }
  static bool Join(State& into, const State& from) { return JoinInFlight(into, from); }
  bool EdgesMatter() const { return lanes_ != nullptr || check_.program.target.Has(Capability::kTranslationCounter); }

  void Follow(Edge edge, State& state) const {
    InFlightRules::Follow(edge, state);
    const Condition has_no_lanes = edge.taken ? Condition::kExecZero : Condition::kExecSet;
    if (lanes_ != nullptr && check_.program.op(last_of_block_).condition == has_no_lanes)
      InFlightRules::FollowWithNoLanes(state);
  }

  void BeginBlock(const Block& block, const State& state) {
    last_of_block_ = block.end - 1;
    Summarise(state);
  }

  void Step(uint32_t at, State& state, Findings& findings) {
    if (IsBystander(at)) return;
    if (!state.empty()) {
      if (probes_ != nullptr) AnswerProbe(at, state);
      const size_t entries_before = state.size();
      if (MayRetire(at)) rules_.Before(at, state);
      const bool has_retired_some = state.size() < entries_before;
      const bool touches_held = TouchesHeld(check_.program.op(at));
      const State in_flight = check_.lists_every_use && touches_held ? state : State();
      size_t entries = 0;
      do {
        entries = state.size();
        for (const Need& need : Needs(at, state, touches_held)) Report(at, need, state, findings);
      } while (check_.lists_every_producer && state.size() < entries);
      if (!in_flight.empty()) state = in_flight;
      rules_.Advance(at, state);
      if (touches_held || has_retired_some) Summarise(state);
    }
    rules_.AddEntries(at, state);
    const Instruction& instruction = check_.program.instructions[at];
    for (const Event event : EventsInMode(*instruction.op, instruction.mode)) {
      events_.Add(event);
      for (const Operand& operand : instruction.op->operands) {
        if (Holds(event, operand)) HeldBy(event).Add(operand.registers, operand.written);
      }
    }
  }

  // The entry behind a finding that has been kept.
  const Pending& CauseOf(const Finding& finding) const { return causes_.at(FaultOf(finding)); }

 private:
  // What one rule asks of an instruction, and the entry that best shows why.
  struct Need {
    Conflict conflict;
    Pending pending;
    Waits waits;
    uint32_t earliest = 0;
  };

  HeldRegisters& HeldBy(Event event) { return kAluEvents.Has(event) ? held_by_valus_ : held_by_others_; }

  void Summarise(const State& state) {
    held_by_valus_ = held_by_others_ = {};
    events_ = {};
    for (const Pending& pending : state) {
      HeldBy(pending.event).Add(pending.registers, pending.hold == Hold::kResult);
      events_.Add(pending.event);
    }
  }

  // One VALU is always interlocked against another.
  bool TouchesHeld(const Operation& op) const {
    return held_by_others_.MayBlock(op) || (!op.IsValu() && held_by_valus_.MayBlock(op));
  }

  // A VALU retires only by its own waits, and by what the hardware finishes before it.
  bool MayRetire(uint32_t at) const {
    const Instruction& instruction = check_.program.instructions[at];
    const Operation& op = *instruction.op;
    return !op.IsValu() || !op.waits.empty() || events_.HasAny(ImplicitlyFinished(op, instruction.mode));
  }

  // Most instructions are plain ALU ones that have nothing to do with what is in flight.
  bool IsBystander(uint32_t at) const {
    const Instruction& instruction = check_.program.instructions[at];
    const Operation& op = *instruction.op;
    const bool is_plain = op.IsValu() || (op.special == Special::kNone && (op.IsSalu() || op.unit == Unit::kControl));
    return is_plain && kLocalTransfers.Has(instruction.transfer) && op.waits.empty() &&
           EventsInMode(op, instruction.mode).empty() && !events_.HasAny(kTranslationEvents | kExpertEvents) &&
           !TouchesHeld(op) && (lanes_ == nullptr || !lanes_->ChangesAt(at));
  }

  // An error, then a sure one, then an entry with a producer to show, then the strictest, then the latest.
  static bool ShowsMore(const Conflict& conflict, const Pending& pending, const Need& need) {
    const auto rank = [](const Conflict& c, const Pending& p) {
      return std::tuple(c.severity, c.evidence == Evidence::kEstablished, p.producer != kNowhere, -p.younger,
                        p.producer, p.Key());
    };
    return rank(conflict, pending) > rank(need.conflict, need.pending);
  }

  std::vector<Need> Needs(uint32_t at, const State& state, bool touches_held) const {
    std::vector<Need> needs;
    const Operation& op = check_.program.op(at);
    if (op.Is(Special::kWait)) return needs;
    // Only a register can stand in the way of a VALU, and most entries are for other registers.
    const bool registers_only = op.IsValu();
    const bool overdue = !registers_only && std::ranges::count(state, Hold::kOverdueDirectLoad, &Pending::hold) > 0;
    const bool spares_registers = op.flow == Flow::kNext && !touches_held;
    if (registers_only && spares_registers) return needs;
    std::optional<bool> has_known_address;
    for (const Pending& pending : state) {
      if (pending.registers.empty() ? registers_only : spares_registers) continue;
      if (!pending.registers.empty() && op.flow == Flow::kNext && !MayTouch(op, pending.registers)) continue;
      if (pending.registers.empty() && check_.is_lds_settled && IsGuessAboutLds(RuleOf(pending), op)) continue;
      if (pending.hold == Hold::kDirectLoad && !overdue) {
        if (!has_known_address)
          has_known_address = op.Has(Trait::kTouchesLds) && HasKnownLdsAddress(check_.program, at);
        if (!*has_known_address) continue;
      }
      const std::optional<Conflict> conflict = FindConflict(check_.program, rules_.queues(), at, pending, overdue);
      if (!conflict ||
          !(conflict->hazard == nullptr ? check_.Wants(conflict->rule, at) : check_.Wants(*conflict->hazard, at)))
        continue;
      auto need = std::ranges::find(needs, conflict->rule, [](const Need& n) { return n.conflict.rule; });
      if (need == needs.end()) {
        need = needs.insert(need, {*conflict, pending, {}});
      } else if (ShowsMore(*conflict, pending, *need)) {
        *need = {*conflict, pending, need->waits, need->earliest};
      }
      need->earliest = std::max(need->earliest, EarliestAfter(pending.producer, at));
      need->waits.Require(rules_.queues()[pending.event].counter, pending.younger);
    }
    for (Need& need : needs) DropImpliedWaits(at, state, need);
    return needs;
  }

  // A wait for an operation to finish also frees its sources, which then need no wait of their own.
  void DropImpliedWaits(uint32_t at, const State& state, Need& need) const {
    for (const Counter counter : (need.waits.counters() & Counters{Counter::kExp, Counter::kX})) {
      Waits others = need.waits;
      others.Set(counter, Waits::kNone);
      Waits rest = others;
      for (const Pending& pending : state) {
        if (rules_.queues()[pending.event].counter != counter || rules_.IsRetiredBy(pending, others)) continue;
        const std::optional<Conflict> conflict = FindConflict(check_.program, rules_.queues(), at, pending, false);
        if (conflict && conflict->rule == need.conflict.rule) rest.Require(counter, pending.younger);
      }
      need.waits = rest;
    }
  }

  void AnswerProbe(uint32_t at, const State& state) {
    const auto probe = probes_->find(at);
    if (probe == probes_->end()) return;
    State ahead = state;
    rules_.Before(probe->second.consumer, ahead);
    for (const Need& need : Needs(probe->second.consumer, ahead, true)) probe->second.needed.Require(need.waits);
  }

  void SetAside(uint32_t at, Rule rule, uint32_t shown, State& state) const {
    std::vector<uint32_t> producers = {shown};
    for (const Pending& pending : state) {
      const std::optional<Conflict> conflict = FindConflict(check_.program, rules_.queues(), at, pending, true);
      if (conflict && conflict->rule == rule && !check_.lists_every_producer) producers.push_back(pending.producer);
    }
    std::erase_if(state,
                  [&](const Pending& p) { return RuleOf(p) == rule && std::ranges::count(producers, p.producer) > 0; });
  }

  void Report(uint32_t at, const Need& need, State& state, Findings& findings) {
    const Rule rule = need.conflict.rule;
    Finding& finding =
        findings.emplace_back(DescribeConflict(check_.program, rules_.queues(), at, need.pending, need.conflict));
    causes_[FaultOf(finding)] = need.pending;
    if (rule == Rule::kUnchecked) return;
    // The wait for a direct load (LDS DMA) is firm: a looser one would pass this check, yet leave the data in flight.
    finding.edits = {{at, AddWait{need.waits, rule == Rule::kLdsDmaWait}, need.earliest}};
    if (!check_.TakesAsCured(finding)) {
      SetAside(at, rule, finding.producer, state);
    } else if (probes_ != nullptr) {
      rules_.Wait(need.waits, state);
    } else {
      std::erase_if(state, [&](const Pending& p) { return RuleOf(p) == rule && rules_.IsRetiredBy(p, need.waits); });
    }
  }

  const Check& check_;
  Probes* probes_;  // Null unless it plans.
  const LaneMasks* lanes_;
  uint32_t last_of_block_ = 0;
  InFlightRules rules_;
  HeldRegisters held_by_valus_;  // These three sum up the state. They may also have what has left it.
  HeldRegisters held_by_others_;
  Events events_;
  absl::flat_hash_map<CounterFault, Pending> causes_;
};

// A count of younger operations holds only for the text as it is assembled now, if a conditional lies among them.
void DistrustCountsAcrossConditionals(const Check& check, std::span<Finding> findings) {
  std::set<uint32_t> switches;
  for (const Block& block : check.function.blocks) {
    for (uint32_t at = block.begin; at < block.end; ++at) {
      if (check.program.instructions[at].variance == Variance::kSwitch) switches.insert(at);
    }
  }
  const auto has_switch = [&](Stretch stretch) {
    return stretch.first < stretch.last && switches.upper_bound(stretch.first) != switches.upper_bound(stretch.last);
  };
  for (Finding& finding : findings) {
    if (finding.edits.empty() ||
        (!has_switch({finding.producer, finding.instruction}) && std::ranges::none_of(finding.route, has_switch)))
      continue;
    auto& wait = std::get<AddWait>(finding.edits.front().change);
    wait = {Waits::Zero(wait.waits.counters()), true};
  }
}

void Run(const Check& check, Probes* probes, Findings& findings) {
  const size_t first = findings.size();
  const Probes unanswered = probes == nullptr ? Probes() : *probes;
  std::optional<Walker<CounterStepper>> walker(std::in_place, check, probes, nullptr);
  // Code that is clean with all lanes active is clean with fewer, so most functions never pay for tracking lane masks.
  std::optional<LaneMasks> lanes;
  const auto gives_up = [&] {
    if (std::optional<LaneMasks> found = LaneMasks::Of(check.program, check.function)) lanes.emplace(*std::move(found));
    return lanes || (check.will_be_repeated && check.will_be_repeated());
  };
  walker->RunUnless(gives_up, findings);
  if (lanes) {
    if (probes != nullptr) *probes = unanswered;
    walker.emplace(check, probes, &*lanes).Run(findings);
  }
  if (findings.size() == first) return;
  const std::span<Finding> found = std::span(findings).subspan(first);
  RouteFinder routes(check.program, check.function);
  absl::flat_hash_map<CounterFault, const Finding*> routed;
  for (Finding& finding : found) {
    const auto [twin, is_first] = routed.try_emplace(FaultOf(finding), &finding);
    finding.route = is_first ? routes.Find(walker->CauseOf(finding), finding.instruction) : twin->second->route;
  }
  if (check.program.sources->has_variance) DistrustCountsAcrossConditionals(check, found);
}

}  // namespace

void CheckCounters(const Check& check, Findings& findings) { Run(check, nullptr, findings); }

void CheckCountersForPlan(const Check& check, Probes& probes, Findings& findings) { Run(check, &probes, findings); }

}  // namespace wavecnt::inline verifier
