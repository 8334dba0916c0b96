#include "models/scalar_values.h"

#include <bit>

namespace wavecnt {
namespace {

using enum ScalarFunction;
using Value = ScalarValues::Value;

struct Outcome {
  uint64_t value = 0;
  std::optional<bool> scc = std::nullopt;  // By default, whether the value is not zero.
};

// Two operands at the width and signedness of one instruction.
class Arithmetic {
 public:
  Arithmetic(const Operation& op, uint64_t a, uint64_t b)
      : op_(op), bits_(op.action.wide ? 64 : 32), a_(Narrow(a)), b_(Narrow(b)) {}

  uint64_t Narrow(uint64_t value) const { return op_.action.wide ? value : static_cast<uint32_t>(value); }

  Outcome Run(bool scc) const {
    switch (op_.action.function) {
      case kAdd:
        return Sum(a_ + b_, Signed(a_) + Signed(b_));
      case kAddCarry:
        return Sum(a_ + b_ + (scc ? 1 : 0), 0);
      case kSubtract:
        return Sum(a_ - b_, Signed(a_) - Signed(b_));
      case kSubtractBorrow:
        return Sum(a_ - b_ - (scc ? 1 : 0), 0);
      case kShiftAdd:
        return Sum((a_ << op_.immediate) + b_, 0);
      case kMultiply:
        return {a_ * b_};
      case kMultiplyHigh:
        return {(op_.action.is_signed ? Signed(a_) * Signed(b_) : a_ * b_) >> 32};
      case kMinimum:
        return {Less(a_, b_) ? a_ : b_, Less(a_, b_)};
      case kMaximum:
        return {Less(b_, a_) ? a_ : b_, Less(b_, a_)};
      case kAbsolute:
        return {Less(a_, 0) ? 0 - a_ : a_};
      default:
        return {IsComparison(op_.action.function) ? static_cast<uint64_t>(Compare()) : Bitwise()};
    }
  }

 private:
  static uint64_t Extend(uint64_t value, int bits) {
    return static_cast<uint64_t>(static_cast<int64_t>(value << (64 - bits)) >> (64 - bits));
  }
  uint64_t Signed(uint64_t value) const { return Extend(value, bits_); }
  int Shift() const { return static_cast<int>(b_) & (bits_ - 1); }

  bool Less(uint64_t a, uint64_t b) const {
    return op_.action.is_signed ? static_cast<int64_t>(Signed(a)) < static_cast<int64_t>(Signed(b)) : a < b;
  }

  // SCC is the overflow of a signed sum and the carry of an unsigned one.
  Outcome Sum(uint64_t sum, uint64_t signed_sum) const {
    return {sum, op_.action.is_signed ? signed_sum != Signed(sum) : sum != Narrow(sum)};
  }

  uint64_t ShiftedRight() const {
    return op_.action.is_signed ? static_cast<uint64_t>(static_cast<int64_t>(Signed(a_)) >> Shift()) : a_ >> Shift();
  }

  uint64_t Field() const {
    const int width = std::min(static_cast<int>(b_ >> 16) & 127, bits_);
    if (width == 0) return 0;
    return op_.action.is_signed ? Extend(ShiftedRight(), width) : ShiftedRight() << (64 - width) >> (64 - width);
  }

  uint64_t Bitwise() const {
    switch (op_.action.function) {
      case kNot:
        return ~a_;
      case kAnd:
        return a_ & b_;
      case kOr:
        return a_ | b_;
      case kXor:
        return a_ ^ b_;
      case kAndNot:
        return a_ & ~b_;
      case kOrNot:
        return a_ | ~b_;
      case kShiftLeft:
        return a_ << Shift();
      case kShiftRight:
        return ShiftedRight();
      case kExtractField:
        return Field();
      case kExtendByte:
        return Extend(a_, 8);
      case kExtendShort:
        return Extend(a_, 16);
      case kCountOnes:
        return static_cast<uint64_t>(std::popcount(a_));
      default:
        return a_;
    }
  }

  bool Compare() const {
    switch (op_.action.function) {
      case kEqual:
        return a_ == b_;
      case kNotEqual:
        return a_ != b_;
      case kLess:
        return Less(a_, b_);
      case kLessEqual:
        return !Less(b_, a_);
      case kGreater:
        return Less(b_, a_);
      case kGreaterEqual:
        return !Less(a_, b_);
      default:
        return ((a_ >> Shift()) & 1) == (op_.action.function == kBitSet ? 1U : 0U);
    }
  }

  const Operation& op_;
  int bits_;
  uint64_t a_;
  uint64_t b_;
};

std::optional<Outcome> Evaluate(const ScalarValues& values, const Operation& op, uint64_t next_address) {
  const ScalarFunction function = op.action.function;
  if (function == kGetPc) return Outcome{next_address};
  const Value scc = values.Get(Registers(kScc));
  Value a = values.Source(op, 0);
  Value b = TakesOneSource(function) ? 0 : values.Source(op, 1);
  if (function == kSelect || function == kConditionalMove) {
    if (function == kConditionalMove) b = values.Get(op.Find(Role::kDestination));
    const Value chosen = scc == 0 ? b : a;
    return scc && chosen ? std::optional(Outcome{*chosen}) : std::nullopt;
  }
  // A mask of nothing gives nothing, whatever it is applied to.
  if (function == kAnd && (a == 0 || b == 0)) a = b = 0;
  const bool needs_scc = function == kAddCarry || function == kSubtractBorrow;
  if (!a || !b || (needs_scc && !scc)) return std::nullopt;
  const ScalarOutcome outcome = ComputeScalar(op, *a, *b, scc == 1);
  return Outcome{outcome.value, outcome.scc};
}

}  // namespace

bool TakesOneSource(ScalarFunction function) {
  return EnumSet<ScalarFunction>{kMove, kAbsolute, kNot, kExtendByte, kExtendShort, kCountOnes}.Has(function);
}

ScalarOutcome ComputeScalar(const Operation& op, uint64_t a, uint64_t b, bool scc) {
  const Arithmetic arithmetic(op, a, b);
  const Outcome outcome = op.action.function == kSelect ? Outcome{scc ? a : b} : arithmetic.Run(scc);
  const uint64_t value = arithmetic.Narrow(outcome.value);
  return {value, outcome.scc.value_or(value != 0)};
}

bool IsComparison(ScalarFunction function) { return function >= kEqual; }

bool TakenWhenZero(Condition condition) {
  return condition == Condition::kSccZero || condition == Condition::kVccZero || condition == Condition::kExecZero;
}

Value ScalarValues::Get(RegisterRange registers) const {
  if (registers.empty() || registers.count > 2 || registers.end() > kScalarRegisterCount) return std::nullopt;
  uint64_t value = 0;
  for (int reg = registers.end() - 1; reg >= registers.first; --reg) {
    if (!known_[reg]) return std::nullopt;
    value = value << 32 | values_[reg];
  }
  return value;
}

void ScalarValues::Set(RegisterRange registers, Value value) {
  uint64_t bits = value.value_or(0);
  for (int reg = registers.first; reg < std::min(registers.end(), kScalarRegisterCount); ++reg, bits >>= 32) {
    known_[reg] = value.has_value();
    values_[reg] = static_cast<uint32_t>(bits);
  }
}

Value ScalarValues::Source(const Operation& op, int index) const {
  if (const std::optional<int64_t>& constant = op.constants[index]) return static_cast<uint64_t>(*constant);
  return Get(op.Find(index == 0 ? Role::kSource0 : Role::kSource1));
}

void ScalarValues::Execute(const Operation& op, uint64_t next_address) {
  const std::optional<Outcome> outcome =
      op.action.function == kUnknown ? std::nullopt : Evaluate(*this, op, next_address);
  for (const Operand& operand : op.operands) {
    if (!operand.written || operand.registers.IsVector()) continue;
    if (operand.indexed) {
      Set(Registers(operand.registers.first, std::max(0, kSgprCount - operand.registers.first)), std::nullopt);
    } else if (!outcome) {
      Set(operand.registers, std::nullopt);
    } else if (operand.registers.first == kScc) {
      Set(operand.registers, outcome->scc.value_or(outcome->value != 0) ? 1 : 0);
    } else {
      Set(operand.registers, outcome->value);
    }
  }
}

std::optional<bool> ScalarValues::Decide(const Operation& branch) const {
  if (branch.condition == Condition::kDebugger) return false;
  if (branch.condition == Condition::kNone) return std::nullopt;
  const Value tested = Get(branch.Find(Role::kState));
  if (!tested) return std::nullopt;
  return (*tested == 0) == TakenWhenZero(branch.condition);
}

}  // namespace wavecnt
