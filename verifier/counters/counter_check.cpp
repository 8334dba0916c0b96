#include "verifier/counters/counter_check.h"

#include <algorithm>

#include "verifier/counters/conflicts.h"
#include "verifier/counters/route.h"
#include "verifier/walk.h"

namespace wavecnt {
namespace {

class CounterStepper {
 public:
  using State = InFlight;

  CounterStepper(const Check& check, PlannedWaits* plan)
      : check_(check), plan_(plan), rules_(check.program, check.function) {}

  State Entry() const { return rules_.OnEntry(); }
  static bool Join(State& into, const State& from) { return JoinInFlight(into, from); }
  bool EdgesMatter() const { return check_.program.target.Has(Capability::kTranslationCounter); }
  static void Follow(Edge edge, State& state) { InFlightRules::Follow(edge, state); }

  void BeginBlock(const State& state) { Summarise(state); }

  void Step(uint32_t at, State& state, Findings& findings) {
    if (IsBystander(at)) return;
    if (!state.empty()) {
      rules_.Before(at, state);
      if (plan_ != nullptr) ApplyPlan(at, state);
      for (const Need& need : Needs(at, state)) Report(at, need, state, findings);
      rules_.Advance(at, state);
    }
    rules_.AddEntries(at, state);
    Summarise(state);
  }

  // The entry behind a finding that has been kept.
  const Pending& CauseOf(const Finding& finding) const {
    return causes_.at(std::tuple(finding.instruction, finding.producer, finding.rule));
  }

 private:
  // What one rule asks of an instruction, and the entry that best shows why.
  struct Need {
    Conflict conflict;
    Pending pending;
    Waits waits;
  };

  void Summarise(const State& state) {
    held_ = {};
    events_ = {};
    for (const Pending& pending : state) {
      held_.Add(pending.registers);
      events_.Add(pending.event);
    }
  }

  // Most instructions are plain ALU ones that have nothing to do with what is in flight.
  bool IsBystander(uint32_t at) const {
    const Instruction& instruction = check_.program.instructions[at];
    const Operation& op = *instruction.op;
    const bool is_plain = op.IsValu() || (op.special == Special::kNone && (op.IsSalu() || op.unit == Unit::kControl));
    return is_plain && kLocalTransfers.Has(instruction.transfer) && !op.touched.Meets(held_) && op.waits.empty() &&
           EventsInMode(op, instruction.mode).empty() && !events_.HasAny(kTranslationEvents | kExpertEvents) &&
           (plan_ == nullptr || !plan_->waits.contains(at));
  }

  // An error, then an entry with a producer to show, then the strictest, then the latest.
  static bool ShowsMore(const Conflict& conflict, const Pending& pending, const Need& need) {
    const auto rank = [](const Conflict& c, const Pending& p) {
      return std::tuple(c.severity, p.producer != kNowhere, -p.younger, p.producer, p.Key());
    };
    return rank(conflict, pending) > rank(need.conflict, need.pending);
  }

  std::vector<Need> Needs(uint32_t at, const State& state) const {
    std::vector<Need> needs;
    const Operation& op = check_.program.op(at);
    if (op.Is(Special::kWait)) return needs;
    // Only a register can stand in the way of a VALU, and most entries are for other registers.
    const bool registers_only = op.IsValu();
    const bool overdue = !registers_only && std::ranges::count(state, Hold::kOverdueDma, &Pending::hold) > 0;
    for (const Pending& pending : state) {
      RegisterSketch registers;
      registers.Add(pending.registers);
      if (pending.registers.empty() ? registers_only : !op.touched.Meets(registers)) continue;
      const std::optional<Conflict> conflict = FindConflict(check_.program, rules_.queues(), at, pending, overdue);
      if (!conflict || !check_.Wants(conflict->rule, at)) continue;
      auto need = std::ranges::find(needs, conflict->rule, [](const Need& n) { return n.conflict.rule; });
      if (need == needs.end()) {
        need = needs.insert(need, {*conflict, pending, {}});
      } else if (ShowsMore(*conflict, pending, *need)) {
        *need = {*conflict, pending, need->waits};
      }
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

  void ApplyPlan(uint32_t at, State& state) {
    const auto planned = plan_->waits.find(at);
    if (planned == plan_->waits.end()) return;
    Waits& needed = plan_->needed[at];
    for (const Need& need : Needs(at, state)) needed.Require(need.waits);
    rules_.Wait(planned->second, state);
  }

  void Report(uint32_t at, const Need& need, State& state, Findings& findings) {
    const Rule rule = need.conflict.rule;
    Finding& finding =
        findings.emplace_back(DescribeConflict(check_.program, rules_.queues(), at, need.pending, need.conflict));
    causes_[{at, finding.producer, rule}] = need.pending;
    if (rule == Rule::kUnchecked) return;
    finding.repair.waits = need.waits;
    if (plan_ != nullptr) {
      rules_.Wait(need.waits, state);
    } else {
      std::erase_if(state, [&](const Pending& p) { return RuleOf(p) == rule && rules_.IsRetiredBy(p, need.waits); });
    }
  }

  const Check& check_;
  PlannedWaits* plan_;
  InFlightRules rules_;
  RegisterSketch held_;  // These two sum up the state.
  Events events_;
  absl::flat_hash_map<std::tuple<uint32_t, uint32_t, Rule>, Pending> causes_;
};

}  // namespace

void CheckCounters(const Check& check, PlannedWaits* plan, Findings& findings) {
  const size_t first = findings.size();
  Walker<CounterStepper> walker(check, plan);
  walker.Run(findings);
  if (plan != nullptr || findings.size() == first) return;
  RouteFinder routes(check.program, check.function);
  for (size_t index = first; index < findings.size(); ++index) {
    findings[index].route = routes.Find(walker.CauseOf(findings[index]), findings[index].instruction);
  }
}

}  // namespace wavecnt
