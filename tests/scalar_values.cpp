#include "scalar_values.h"

namespace wavecnt {
namespace {

using enum ScalarFunction;
using Value = ScalarValues::Value;

std::optional<ScalarOutcome> Evaluate(const ScalarValues& values, const Operation& op, uint64_t next_address) {
  const ScalarFunction function = op.action.function;
  if (function == kGetPc) return ScalarOutcome{next_address};
  const Semantics& semantics = SemanticsOf(function);
  const Value scc = values.Get(Registers(kScc));
  Value a = values.Source(op, 0);
  Value b = semantics.formula.sources == 1 ? 0 : values.Source(op, 1);
  if (function == kSelect || function == kConditionalMove) {
    if (function == kConditionalMove) b = values.Get(op.Find(Role::kDestination));
    const Value chosen = scc == 0 ? b : a;
    return scc && chosen ? std::optional(ScalarOutcome{*chosen}) : std::nullopt;
  }
  if (function == kClearBit) b = values.Get(op.Find(Role::kDestination));
  // A mask of nothing gives nothing, whatever it is applied to.
  if (function == kAnd && (a == 0 || b == 0)) a = b = 0;
  if (!a || !b || (semantics.reads_scc() && !scc)) return std::nullopt;
  return ComputeScalar(op.action, *a, *b, scc == 1);
}

}  // namespace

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
  const std::optional<ScalarOutcome> outcome =
      op.action.function == kUnknown ? std::nullopt : Evaluate(*this, op, next_address);
  for (const Operand& operand : op.operands) {
    if (!operand.written || operand.registers.IsVector()) continue;
    if (operand.indexed) {
      Set(Registers(operand.registers.first, std::max(0, kSgprCount - operand.registers.first)), std::nullopt);
    } else if (!outcome) {
      Set(operand.registers, std::nullopt);
    } else if (operand.registers.first == kScc) {
      Set(operand.registers, outcome->scc ? 1 : 0);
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
