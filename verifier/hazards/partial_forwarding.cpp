// gfx11 in wave64: a VALU writes one VGPR, a SALU writes EXEC, a VALU writes another, and a VALU reads both.
#include <algorithm>
#include <utility>

#include "verifier/hazards/hazard_checks.h"
#include "verifier/walk.h"

namespace wavecnt::inline verifier {
namespace {

constexpr int kMostValusBetweenWrites = 2;
constexpr int kMostValusBeforeRead = 4;

struct Chain {
  RegisterRange first;
  RegisterRange second;  // Empty until it has been written.
  bool exec_written = false;
  uint8_t valus = 0;  // Since the latest write.
  uint32_t producer = 0;

  std::tuple<int, int, int, int, bool> Key() const {
    return {first.first, first.count, second.first, second.count, exec_written};
  }
};

class ForwardingStepper {
 public:
  using State = std::vector<Chain>;

  explicit ForwardingStepper(const Check& check) : check_(check) {}

  static State Entry() { return {}; }

  static bool Join(State& into, const State& from) {
    return JoinEntries(into, from, [](Chain& kept, const Chain& other) {
      if (other.valus >= kept.valus) return false;
      kept = other;
      return true;
    });
  }

  void Step(uint32_t at, State& state, Findings& findings) const {
    const Operation& op = check_.program.op(at);
    if (AwaitsValuResults(op) || op.unit == Unit::kUnknown) state.clear();
    if (op.IsSalu() && op.Writes(kExecPair)) {
      for (Chain chain : std::exchange(state, {})) {
        chain.exec_written = true;
        Join(state, {chain});
      }
    }
    if (!op.IsValu()) return;
    const auto hit = std::ranges::find_if(state, [&](const Chain& chain) { return ReadsBoth(op, chain); });
    if (hit != state.end() && check_.Wants(kPartialForwardingHazard, at)) {
      Finding& finding = findings.emplace_back(HazardFinding(kPartialForwardingHazard, at, hit->producer, hit->first));
      finding.producer_note = "the earlier result is written here";
      finding.CureWith(AddWait{Waits::Zero({Counter::kVaVdst})});
      const bool is_cured = check_.TakesAsCured(finding);
      std::erase_if(state, [&](const Chain& chain) { return is_cured || chain.producer == finding.producer; });
    }
    Pass(at, state);
  }

 private:
  static bool ReadsBoth(const Operation& op, const Chain& chain) {
    const auto reads = [](const Operand& o, RegisterRange range) { return !o.written && o.registers.Overlaps(range); };
    return std::ranges::any_of(op.operands,
                               [&](const Operand& o) { return reads(o, chain.first) && !reads(o, chain.second); }) &&
           std::ranges::any_of(op.operands, [&](const Operand& o) { return reads(o, chain.second); });
  }

  void Pass(uint32_t at, State& state) const {
    const Operation& op = check_.program.op(at);
    const RegisterRange result = op.Find(Role::kDestination);
    State next;
    for (Chain chain : state) {
      if (op.Writes(chain.first) || op.Writes(chain.second)) continue;
      if (result.IsVector() && chain.exec_written && chain.second.empty()) {
        Join(next, {{chain.first, result, true, 0, chain.producer}});
      }
      if (++chain.valus <= (chain.second.empty() ? kMostValusBetweenWrites : kMostValusBeforeRead)) Join(next, {chain});
    }
    if (result.IsVector()) next.push_back({.first = result, .second = {}, .producer = at});
    state = std::move(next);
  }

  const Check& check_;
};

}  // namespace

void CheckPartialForwarding(const Check& check, Findings& findings) {
  const Target& target = check.program.target;
  if (kPartialForwardingHazard.families.Has(target.family()) && target.wave_size == 64)
    Walker<ForwardingStepper>(check).Run(findings);
}

}  // namespace wavecnt::inline verifier
