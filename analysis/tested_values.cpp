#include "analysis/tested_values.h"

#include "support/random.h"

namespace wavecnt {
namespace {

using enum ScalarFunction;

constexpr size_t kMostRemembered = 4096;

uint64_t Combine(uint64_t a, uint64_t b) { return Mix(a * 31 + Mix(b + 1)); }
bool IsAllOnes(ScalarValues::Value value) { return value && static_cast<uint32_t>(*value) == UINT32_MAX; }

}  // namespace

TestedValues::TestedValues() { ForgetAll(); }

void TestedValues::ForgetAll() {
  known_.ForgetAll();
  for (Name& name : names_) name = {Mix(++fresh_)};
}

TestedValues::Name TestedValues::SourceName(const Operation& op, int index) const {
  if (const ScalarValues::Value value = known_.Source(op, index))
    return {Combine(0, op.action.wide ? *value : static_cast<uint32_t>(*value))};
  const RegisterRange registers = op.Find(index == 0 ? Role::kSource0 : Role::kSource1);
  if (registers.empty()) return {Combine(op.id, static_cast<uint64_t>(index))};
  Name name = names_[registers.first];
  if (registers.count > 1 && !name.is_flag) name.id = Combine(name.id, names_[registers.first + 1].id);
  return name;
}

// Opposite comparisons share a name.
TestedValues::Name TestedValues::ComparisonName(const Operation& op) const {
  const ScalarFunction function = op.action.function;
  const ScalarFunction base = function == kNotEqual       ? kEqual
                              : function == kGreaterEqual ? kLess
                              : function == kLessEqual    ? kGreater
                              : function == kBitClear     ? kBitSet
                                                          : function;
  const Name a = SourceName(op, 0);
  const Name b = SourceName(op, 1);
  if (base == kEqual && known_.Source(op, 1) == 0) return {a.id, a.negated != (function == kEqual), true};
  const uint64_t kind = 2 * Index(base) + (op.action.is_signed && base != kEqual ? 1 : 0);
  return {Combine(Combine(kind, a.id + (a.negated ? 1 : 0)), b.id + (b.negated ? 1 : 0)), base != function, true};
}

// Compilers keep a uniform condition as a lane mask, and test it by masking it with EXEC.
std::optional<TestedValues::Name> TestedValues::FlagName(const Operation& op) const {
  const ScalarFunction function = op.action.function;
  const auto negate = [](Name name, bool flip) { return Name{name.id, name.negated != flip, true}; };
  if (function == kSelect) {
    const ScalarValues::Value a = known_.Source(op, 0);
    const ScalarValues::Value b = known_.Source(op, 1);
    if (a && b && (a == 0) != (b == 0)) return negate(names_[kScc], a == 0);
  }
  for (int index = 0; index < 2; ++index) {
    const Name name = SourceName(op, index);
    if (!name.is_flag) continue;
    const bool with_exec = op.Find(index == 0 ? Role::kSource1 : Role::kSource0).first == kExec;
    if (function == kAnd && with_exec) return name;
    if (function == kAndNot && with_exec && index == 1) return negate(name, true);
    if (function == kXor && IsAllOnes(known_.Source(op, 1 - index))) return negate(name, true);
  }
  return std::nullopt;
}

TestedValues::Name TestedValues::ResultName(const Operation& op) {
  const ScalarFunction function = op.action.function;
  if (function == kUnknown) return {Mix(++fresh_)};
  if (IsComparison(function)) return ComparisonName(op);
  if (const std::optional<Name> flag = FlagName(op)) return *flag;
  const Name a = SourceName(op, 0);
  if (function == kMove && (a.is_flag || !op.action.wide)) return a;
  if (op.Reads(Registers(kScc))) return {Mix(++fresh_)};
  const Name b = SourceName(op, 1);
  return {Combine(Combine(op.opcode, a.id + (a.negated ? 1 : 0)), function == kMove ? 0 : b.id + (b.negated ? 1 : 0))};
}

void TestedValues::Execute(const Operation& op, uint64_t next_address) {
  const Name result = ResultName(op);
  // EXEC is never taken to be empty, so masking a constant with it tells whether the result is.
  const bool masks_into_vcc = (op.action.function == kAnd || op.action.function == kAndNot) &&
                              op.Find(Role::kDestination).first == kVcc && op.Reads(kExecPair) &&
                              !known_.Get(Registers(kExec));
  if (masks_into_vcc) known_.Set(kExecPair, UINT64_MAX);
  known_.Execute(op, next_address);
  if (masks_into_vcc) known_.Set(kExecPair, std::nullopt);

  const bool scc_is_result =
      SemanticsOf(op.action.function).scc == SccResult::kNotZero || IsComparison(op.action.function);
  for (const Operand& operand : op.operands) {
    if (!operand.written) continue;
    for (int reg = operand.registers.first; reg < std::min(operand.registers.end(), kScalarRegisterCount); ++reg) {
      const bool same = reg == kScc ? scc_is_result : reg == operand.registers.first;
      names_[static_cast<size_t>(reg)] =
          same ? result : Name{Combine(result.id, static_cast<uint64_t>(reg - operand.registers.first) + 2)};
    }
  }
}

std::optional<bool> TestedValues::Recall(const Operation& branch) const {
  if (branch.condition == Condition::kNone) return std::nullopt;
  const Name name = names_[branch.Find(Role::kState).first];
  const auto found = is_set_.find(name.id);
  if (found == is_set_.end()) return std::nullopt;
  return (found->second != name.negated) != TakenWhenZero(branch.condition);
}

void TestedValues::Remember(const Operation& branch, bool taken) {
  if (branch.condition == Condition::kNone || branch.condition == Condition::kDebugger) return;
  if (is_set_.size() >= kMostRemembered) is_set_.clear();
  const Name name = names_[branch.Find(Role::kState).first];
  is_set_[name.id] = (taken != TakenWhenZero(branch.condition)) != name.negated;
}

}  // namespace wavecnt
