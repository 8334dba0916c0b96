#include "verifier/validity/taint_results.h"

#include <algorithm>
#include <bit>

#include "verifier/validity/formula_machine.h"

namespace wavecnt::inline verifier {
namespace {

// A word is a number, or a symbol whose `bits` say which of its bits are bad. Carries are not followed.
class TaintMachine final : public FormulaMachine {
 public:
  TaintMachine(const Instruction& instruction, uint32_t at, const TaintState& state, TaintCertainty certainty)
      : instruction_(instruction), at_(at), state_(state), is_wary_(certainty == TaintCertainty::kPossible) {}

  Taints Results() && {
    Run(instruction_);
    return std::move(results_);
  }

  Word Apply(Primitive primitive, Word a, Word b, Word c) override {
    using enum Primitive;
    switch (primitive) {
      case kAdd:
      case kSubtract:
      case kXor:
        return Word::Symbol(Bad(a) | Bad(b));
      case kAnd:
        return Word::Symbol((Bad(a) & MayBeSet(b)) | (Bad(b) & MayBeSet(a)));
      case kOr:
        return Word::Symbol((Bad(a) & MayBeClear(b)) | (Bad(b) & MayBeClear(a)));
      case kMultiply:
        return Word::Symbol(Scaled(Bad(a), b) | Scaled(Bad(b), a));
      case kShiftLeft:
      case kShiftRight:
      case kShiftSigned:
        return Word::Symbol(Shifted(primitive, a, b));
      case kReverse:
        return Word::Symbol(Compute(primitive, Bad(a), 0, 0));
      case kEqual:
      case kLess:
      case kLessSigned:
      case kFloatLess:
      case kFloatEqual:
        return Word::Symbol((Bad(a) | Bad(b)) != 0 ? 1 : 0);
      case kSelect:
        if (a.is_number()) return a.bits != 0 ? b : c;
        if (Bad(a) != 0) return Word::Symbol(b.is_number() && c.is_number() ? b.bits ^ c.bits : UINT32_MAX);
        return Word::Symbol(is_wary_ ? Bad(b) | Bad(c) : Bad(b) & Bad(c));
      default:
        return Word::Symbol((Bad(a) | Bad(b) | Bad(c)) != 0 ? UINT32_MAX : 0);
    }
  }

 private:
  static uint32_t Bad(Word word) { return word.is_number() ? 0 : word.bits; }

  static uint32_t Scaled(uint32_t bad, Word factor) {
    if (!factor.is_number()) return bad;
    return factor.bits == 0 ? 0 : bad << std::countr_zero(factor.bits);
  }

  static uint32_t Shifted(Primitive primitive, Word value, Word count) {
    if (count.is_number()) return Compute(primitive, Bad(value), count.bits, 0);
    if (value == 0) return 0;
    return (Bad(count) & 31) != 0 || Bad(value) == UINT32_MAX ? UINT32_MAX : 0;
  }

  uint32_t MayBeSet(Word mask) const { return mask.is_number() || !is_wary_ ? mask.bits : UINT32_MAX; }

  // Vector code joins fields with an or, but scalar code also sets some lanes of a mask whose others are undefined.
  uint32_t MayBeClear(Word other) const {
    if (other.is_number()) return ~other.bits;
    return is_wary_ || instruction_.op->IsValu() ? UINT32_MAX : other.bits;
  }

  // Only the active lanes matter, and in those EXEC is set.
  Word Read(int reg) override {
    if (std::exchange(has_written_, false)) cause_ = {};
    if (kExecPair.Contains(reg)) return UINT32_MAX;
    const auto& operands = instruction_.op->operands;
    const auto* operand =
        std::ranges::find_if(operands, [&](const Operand& o) { return !o.written && o.registers.Contains(reg); });
    const Taint taint = state_.Read(reg, operand == operands.end() ? RegisterRange() : operand->registers, at_);
    if (taint.bits != 0 && cause_.bits == 0) cause_ = taint;
    return Word::Symbol(taint.bits);
  }

  void Write(int reg, Word value, bool is_copy) override {
    has_written_ = true;
    if (Bad(value) == 0) return;
    results_.push_back({reg, Bad(value), cause_.origin, cause_.origin_registers, cause_.is_computed || !is_copy});
  }

  Word Unknown() override { return Word::Symbol(0); }
  Word Lane() override { return Unknown(); }

  Word FlagOf(Wide mask) override {
    const bool is_bad = is_wary_ ? (Bad(mask.low) | Bad(mask.high)) != 0 : Bad(mask.low) == UINT32_MAX;
    return Word::Symbol(is_bad ? 1 : 0);
  }

  Wide MaskOf(Word flag) override {
    const Word half = Word::Symbol(Bad(flag) != 0 ? UINT32_MAX : 0);
    return {half, half};
  }

  const Instruction& instruction_;
  uint32_t at_;
  const TaintState& state_;
  bool is_wary_;
  bool has_written_ = false;
  Taint cause_;
  Taints results_;
};

bool IsWhollyTainted(RegisterRange operand, uint32_t at, const TaintState& state) {
  for (int reg = operand.first; reg < operand.end(); ++reg) {
    if (state.Read(reg, {}, at).bits != UINT32_MAX) return false;
  }
  return !operand.empty();
}

// Each word of the sum depends on one of the accumulator. Whether a factor matters depends on the other one, which
// only a run knows.
Taints MatrixResults(const Operation& op, uint32_t at, const TaintState& state, TaintCertainty certainty) {
  const RegisterRange sum = op.Find(Role::kDestination);
  Taints results;
  for (const RegisterRange factor : {op.Find(Role::kSource0), op.Find(Role::kSource1)}) {
    if (certainty == TaintCertainty::kEveryPath || !IsWhollyTainted(factor, at, state)) continue;
    SpreadTaint(AnyTaintOf(factor, at, state), sum, results);
    return results;
  }
  const RegisterRange accumulator = op.Find(Role::kSource2);
  for (int word = 0; accumulator.count == sum.count && word < sum.count; ++word) {
    const Taint taint = state.Read(accumulator.first + word, accumulator, at);
    if (taint.bits == UINT32_MAX) SpreadTaint(taint, Registers(sum.first + word), results);
  }
  return results;
}

// A sum or a product of floats needs each of its sources. Another instruction may pack them, or choose among them.
Taints ResultsWithoutFormula(const Operation& op, uint32_t at, const TaintState& state, TaintCertainty certainty) {
  const bool needs_each = op.flops > 0 || certainty != TaintCertainty::kEveryPath;
  const bool writes_part = op.traits.HasAny({Trait::kPartialWrite, Trait::kLowWrite}) || op.Is(Special::kWriteLane);
  if (writes_part || op.Has(Trait::kDual)) return {};
  Taint cause;
  for (const Operand& operand : op.operands) {
    if (operand.indexed) return {};
    if (operand.written || operand.role < Role::kSource0 || operand.role > Role::kSource2) continue;
    if (IsWhollyTainted(operand.registers, at, state)) {
      if (cause.bits == 0) cause = AnyTaintOf(operand.registers, at, state);
    } else if (!needs_each) {
      return {};
    }
  }
  Taints results;
  for (const Operand& operand : op.operands) {
    const bool is_result = operand.role == Role::kDestination || operand.registers.first == kExec;
    if (cause.bits == 0 || !operand.written || !is_result) continue;
    SpreadTaint(cause, operand.registers, results);
    if (operand.half != Half::kBoth) results.back().bits = operand.half == Half::kLow ? 0xffff : 0xffff0000;
    if (op.Is(Special::kReadLane)) results.back().is_computed = cause.is_computed;
  }
  return results;
}

// x ^ x, x - x and x == x are ways to make a constant.
bool CancelsItsSource(const Operation& op) {
  const RegisterRange source = op.Find(Role::kSource0);
  return op.flops == 0 && !op.Has(Trait::kDual) && !source.empty() && source == op.Find(Role::kSource1);
}

}  // namespace

Taint AnyTaintOf(RegisterRange operand, uint32_t at, const TaintState& state) {
  for (int reg = operand.first; reg < operand.end(); ++reg) {
    if (const Taint taint = state.Read(reg, operand, at); taint.bits != 0) return taint;
  }
  return {};
}

void SpreadTaint(Taint cause, RegisterRange registers, Taints& results) {
  for (int reg = registers.first; reg < registers.end(); ++reg)
    results.push_back({reg, UINT32_MAX, cause.origin, cause.origin_registers, true});
}

Taints TaintedResults(const Program& program, uint32_t at, const TaintState& before, TaintCertainty certainty) {
  const Operation& op = program.op(at);
  if (op.IsMatrix()) return MatrixResults(op, at, before, certainty);
  if (!FormulaMachine::CanRun(op)) return ResultsWithoutFormula(op, at, before, certainty);
  return CancelsItsSource(op) ? Taints() : TaintMachine(program.instructions[at], at, before, certainty).Results();
}

}  // namespace wavecnt::inline verifier
