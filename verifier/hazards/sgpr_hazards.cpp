// The mask-write hazard of gfx11 and the SGPR-read hazard of gfx12. Both take three steps: a VALU reads an SGPR, which
// marks it; an ALU instruction writes it; an ALU instruction reads it before that write has been waited for.
//
//   v_cndmask_b32 v0, v1, v2, s[4:5]     marks s[4:5]
//   s_mov_b64 s[4:5], exec
//   s_and_b64 s[6:7], s[4:5], vcc        may get the old value, unless a wait for sa_sdst stands between
#include <algorithm>
#include <bitset>

#include "verifier/hazards/hazard_checks.h"
#include "verifier/walk.h"

namespace wavecnt::inline verifier {
namespace {

// A scalar write has landed once this many more scalar instructions have issued; one more for a vector reader.
constexpr int kScalarWriteAge = 10;

struct Write {
  RegisterRange registers;
  Counter counter = Counter::kSaSdst;  // The field of the wait that lands it.
  uint8_t age = 0;
  uint32_t producer = 0;

  std::tuple<int, int, Counter> Key() const { return {registers.first, registers.count, counter}; }
};

struct SgprState {
  std::bitset<kM0> marked;
  std::vector<Write> writes;
  int lds_nops = 0;
};

bool IsTracked(const Operand& operand) { return operand.registers.end() <= kM0; }

class SgprStepper {
 public:
  using State = SgprState;

  explicit SgprStepper(const Check& check)
      : check_(check),
        masks_only_(kMaskWriteHazard.families.Has(check.program.target.family())),
        hazard_(masks_only_ ? kMaskWriteHazard : kSgprReadHazard) {}

  State Entry() const {
    State state;
    if (check_.function.callable && !masks_only_) state.marked.set();
    return state;
  }

  static bool Join(State& into, const State& from) {
    const bool grew = (from.marked & ~into.marked).any() || from.lds_nops < into.lds_nops;
    into.marked |= from.marked;
    into.lds_nops = std::min(into.lds_nops, from.lds_nops);
    const bool writes_grew = JoinEntries(into.writes, from.writes, [](Write& kept, const Write& other) {
      if (other.age >= kept.age) return false;
      kept = other;
      return true;
    });
    return grew || writes_grew;
  }

  void Step(uint32_t at, State& state, Findings& findings) const {
    const Instruction& instruction = check_.program.instructions[at];
    const Operation& op = *instruction.op;
    CountLdsNops(op, state);
    if (!state.writes.empty()) {
      Land(LandedBy(op), state);
      if (check_.Wants(hazard_, at)) CheckReads(at, state, findings);
      if (op.IsSalu() && !masks_only_) Age(state);
      if (masks_only_) Land(ImpliedByIssue(op), state);
    }
    if (op.IsValu() && !masks_only_) MarkPairs(op, state);
    if (instruction.transfer == Transfer::kCall && !masks_only_) state.marked.set();
    if (op.IsValu() || op.IsSalu()) AddWrites(at, state);
    if (op.IsValu() && masks_only_) MarkMask(op, state);
  }

 private:
  static Waits LandedBy(const Operation& op) {
    if (op.IsSmem() || op.IsVmem() || op.unit == Unit::kUnknown) return Waits::Zero(kAluCounters);
    Waits waits = op.waits;
    if (op.IsValu()) return waits;
    for (const Operand& operand : op.operands) {
      if (!operand.written && IsTracked(operand))
        waits.Set(operand.registers.Overlaps(kVccPair) ? Counter::kVaVcc : Counter::kVaSdst, 0);
    }
    return waits;
  }

  // ACO relies on these for the mask-write hazard. They do not help the instruction's own reads.
  static Waits ImpliedByIssue(const Operation& op) {
    if (op.IsValu() && std::ranges::any_of(op.operands, [](const Operand& o) { return o.written && IsTracked(o); }))
      return Waits::Zero({Counter::kSaSdst});
    return AwaitsValuResults(op) ? Waits::Zero({Counter::kVaSdst, Counter::kVaVcc}) : Waits();
  }

  static void Land(const Waits& waits, State& state) {
    std::erase_if(state.writes, [&](const Write& write) { return waits[write.counter] == 0; });
  }

  static void Age(State& state) {
    for (Write& write : state.writes) write.age += write.counter == Counter::kSaSdst ? 1 : 0;
    std::erase_if(state.writes, [](const Write& write) { return write.age > kScalarWriteAge; });
  }

  void CountLdsNops(const Operation& op, State& state) const {
    const int enough = check_.program.target.wave_size / 8;
    state.lds_nops = op.Is(Special::kLdsNop) ? std::min(state.lds_nops + 1, enough) : 0;
    if (state.lds_nops == enough && !masks_only_) state.marked.reset();
  }

  void CheckReads(uint32_t at, State& state, Findings& findings) const {
    const Instruction& instruction = check_.program.instructions[at];
    const Operation& op = *instruction.op;
    // The code on the other side of a call or a return cannot know what is outstanding.
    const bool leaves = !masks_only_ && (instruction.CallsFunction() || instruction.transfer == Transfer::kReturn);
    Waits waits;
    const Write* shown = nullptr;
    for (const Write& write : state.writes) {
      const bool landed = !op.IsValu() && (write.age >= kScalarWriteAge || write.counter != Counter::kSaSdst);
      if (!leaves && (landed || !op.Reads(write.registers))) continue;
      waits.Set(write.counter, 0);
      if (shown == nullptr || write.producer > shown->producer) shown = &write;
    }
    if (shown == nullptr) return;
    Finding& finding = findings.emplace_back(HazardFinding(hazard_, at, shown->producer, shown->registers));
    if (leaves)
      finding.message = "control leaves the function before a write lands in an SGPR pair that a VALU has read";
    finding.producer_note = RegisterName(shown->registers) + " is written here";
    finding.CureWith(AddWait{waits});
    if (check_.TakesAsCured(finding)) return Land(waits, state);
    std::erase_if(state.writes,
                  [&](const Write& write) { return write.producer == finding.producer || op.Reads(write.registers); });
  }

  void AddWrites(uint32_t at, State& state) const {
    const Operation& op = check_.program.op(at);
    for (const Operand& operand : op.operands) {
      if (!operand.written || !IsTracked(operand)) continue;
      for (int reg = operand.registers.first; reg < operand.registers.end(); ++reg) {
        if (!state.marked[static_cast<size_t>(reg)]) continue;
        const bool is_vcc = kVccPair.Contains(reg);
        const Counter counter = op.IsSalu() ? Counter::kSaSdst : is_vcc ? Counter::kVaVcc : Counter::kVaSdst;
        // A mask is at risk from its first write only. On gfx12, a new write of VCC is ordered after the last.
        if (masks_only_) state.marked.reset(static_cast<size_t>(reg));
        if (!masks_only_ && is_vcc)
          std::erase_if(state.writes, [&](const Write& write) { return write.registers.first == reg; });
        if (op.events.Has(Event::kMessageReturn)) continue;  // A counter guards this write.
        PutEntry(state.writes, {.registers = Registers(reg), .counter = counter, .producer = at});
      }
    }
  }

  static void MarkPairs(const Operation& op, State& state) {
    for (const Operand& operand : op.operands) {
      if (operand.written || !IsTracked(operand)) continue;
      state.marked.set(operand.registers.first & ~1U).set(operand.registers.first | 1U);
    }
  }

  // Any VALU that reads an SGPR takes the place of the one before.
  static void MarkMask(const Operation& op, State& state) {
    if (std::ranges::none_of(op.operands, [](const Operand& o) { return !o.written && o.registers.end() <= kExec; }))
      return;
    state.marked.reset();
    const RegisterRange mask = op.Find(Role::kLaneMask);
    for (int reg = mask.first; reg < std::min(mask.end(), kM0); ++reg) state.marked.set(static_cast<size_t>(reg));
  }

  const Check& check_;
  bool masks_only_;
  const HazardInfo& hazard_;
};

}  // namespace

void CheckSgprHazards(const Check& check, Findings& findings) {
  const Target& target = check.program.target;
  if (kSgprReadHazard.families.Has(target.family()) ||
      (kMaskWriteHazard.families.Has(target.family()) && target.wave_size == 64)) {
    Walker<SgprStepper>(check).Run(findings);
  }
}

}  // namespace wavecnt::inline verifier
