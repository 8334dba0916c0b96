#include "analysis/evaluator.h"

#include <algorithm>

#include "analysis/arguments.h"
#include "models/semantics.h"

namespace wavecnt::inline analysis {
namespace {

using enum ScalarFunction;

constexpr RegisterRange kTrapTemporaries = Registers(kTtmp0, kM0 - kTtmp0);  // A trap handler may change them.

std::optional<TermPair> Read(RegisterRange range, const RegisterTerms& registers) {
  if (range.empty() || range.end() > kFollowedRegisters || range.Overlaps(kTrapTemporaries)) return std::nullopt;
  return TermPair{registers[range.first], range.count > 1 ? registers[range.first + 1] : 0};
}

}  // namespace

RegisterTerms Evaluator::OnEntry() const {
  RegisterTerms registers;
  for (int reg = 0; reg < kFollowedRegisters; ++reg) {
    const std::optional<uint32_t> argument = PreloadedArgument(descriptor_, reg);
    registers[reg] =
        argument ? MakeTerm(TermKind::kArgument, *argument) : MakeTerm(TermKind::kEntry, static_cast<uint64_t>(reg));
  }
  return registers;
}

void Evaluator::Execute(uint32_t block, uint32_t at, RegisterTerms& registers) {
  const Instruction& instruction = program_.instructions[at];
  const Operation& op = *instruction.op;
  const auto forget = [&](int first, int end) {
    for (int reg = first; reg < std::min(end, kFollowedRegisters); ++reg)
      registers[reg] = MakeTerm(TermKind::kWritten, block, at, reg);
  };
  const bool loops_over_lanes = op.flow == Flow::kConditionalBranch && op.condition == Condition::kNone;
  const bool is_lost = instruction.transfer == Transfer::kUnknown && !(trusts_unknown_calls_ && op.IsCall());
  if (op.unit == Unit::kUnknown || loops_over_lanes || instruction.transfer == Transfer::kCall || is_lost) {
    return forget(0, kFollowedRegisters);
  }
  const std::optional<Result> result = op.action.function == kUnknown ? std::nullopt : ResultOf(at, registers);
  const std::optional<uint32_t> argument = op.IsSmem() ? ArgumentLoadedBy(op, registers) : std::nullopt;
  for (const Operand& operand : op.operands) {
    const RegisterRange range = operand.registers;
    if (!operand.written || range.end() > kFollowedRegisters) continue;
    forget(range.first, operand.indexed ? kFollowedRegisters : range.end());
    for (int word = 0; word < range.count && !operand.indexed; ++word) {
      if (argument)
        registers[range.first + word] = MakeTerm(TermKind::kArgument, *argument + 4 * static_cast<uint32_t>(word));
      if (result && word < 2) registers[range.first + word] = (*result)[range.first == kScc ? kSccPart : word];
    }
  }
}

std::optional<TermPair> Evaluator::Source(uint32_t at, int index, const RegisterTerms& registers) {
  const Instruction& instruction = program_.instructions[at];
  const Operation& op = *instruction.op;
  const std::optional<int64_t>& constant = op.constants[index];
  if (!constant) return Read(op.Find(index == 0 ? Role::kSource0 : Role::kSource1), registers);
  const auto bits = static_cast<uint64_t>(*constant);
  if (instruction.has_symbol) {
    const bool is_relative = instruction.pc_relative && (!op.constants[1 - index] || *constant < -16 || *constant > 64);
    const uint32_t section = is_relative ? SectionOf(bits + instruction.address + 4) : 0;
    return TermPair{
        terms_.Placed(at, 2 * index + 2, {static_cast<uint32_t>(bits), kNowhere, at, section}),
        op.action.wide ? terms_.Placed(at, 2 * index + 3, {static_cast<uint32_t>(bits >> 32), kNowhere, at}) : 0};
  }
  // How a 32-bit literal with its top bit set is widened depends on the opcode and the generation.
  const bool is_whole = op.size > 8 || op.flow == Flow::kRelativeJump;
  if (op.action.wide && !is_whole && (*constant < -16 || *constant > INT32_MAX)) return std::nullopt;
  return TermPair{Constant(bits), op.action.wide ? Constant(bits >> 32) : 0};
}

std::optional<uint32_t> Evaluator::SourceNumber(uint32_t at, int index, const RegisterTerms& registers) {
  const std::optional<TermPair> source = Source(at, index, registers);
  return source ? terms_.NumberOf((*source)[0]) : std::nullopt;
}

// EXEC is left out, and so are SCC and VCC before anything has set them: they hold no value of the program's.
std::optional<Term> Evaluator::Tested(const Operation& branch, const RegisterTerms& registers) {
  const bool tests_scc = branch.condition == Condition::kSccZero || branch.condition == Condition::kSccSet;
  if (!tests_scc && branch.condition != Condition::kVccZero && branch.condition != Condition::kVccSet)
    return std::nullopt;
  const Term term = registers[tests_scc ? kScc : kVcc];
  if (term == MakeTerm(TermKind::kEntry, tests_scc ? kScc : kVcc)) return std::nullopt;
  if (tests_scc || program_.target.wave_size == 32) return term;
  return terms_.Compute(
      {.action = {.function = kNotEqual, .wide = true}, .part = kSccPart, .a = {term, registers[kVcc + 1]}});
}

std::optional<bool> Evaluator::IsTaken(const Operation& branch, const RegisterTerms& registers) {
  const std::optional<Term> tested = Tested(branch, registers);
  const std::optional<uint32_t> number = tested ? terms_.NumberOf(*tested) : std::nullopt;
  return number ? std::optional((*number == 0) == TakenWhenZero(branch.condition)) : std::nullopt;
}

std::optional<Evaluator::Result> Evaluator::ResultOf(uint32_t at, const RegisterTerms& registers) {
  const Operation& op = program_.op(at);
  ScalarAction action = op.action;
  if (op.traits.HasAny({Trait::kRelative, Trait::kReadsZeroFlag})) return std::nullopt;
  if (action.function == kGetPc) {
    const uint64_t next = program_.instructions[at].NextAddress();
    return Result{terms_.Placed(at, 0, {static_cast<uint32_t>(next), at, kNowhere, SectionOf(next), true}),
                  terms_.Placed(at, 1, {SectionOf(next), at}), 0};
  }
  const std::optional<TermPair> a = Source(at, 0, registers);
  std::optional<TermPair> b = SemanticsOf(action.function).formula.sources == 1 ? TermPair() : Source(at, 1, registers);
  if (action.function == kConditionalMove) {
    action.function = kSelect;
    b = Read(op.Find(Role::kDestination), registers);
  }
  if (action.function == kClearBit) b = Read(op.Find(Role::kDestination), registers);
  if (!a || !b) return std::nullopt;
  if (action.function == kClearBit && (*a)[0] == Constant(0)) {
    if (const std::optional<Term> sum = WithoutCarry((*b)[0])) return Result{*sum, 0, 0};
  }
  if (action.function == kMove) return Result{(*a)[0], (*a)[1], 0};
  const Semantics& semantics = SemanticsOf(action.function);
  Computation made = {action, 0, *a, *b, semantics.reads_scc() ? registers[kScc] : 0};
  const std::array<Term, 5> inputs = made.Inputs();
  const bool is_constant = action.function != kMaximum && std::ranges::all_of(inputs, IsConstant);
  std::array<uint32_t, 5> numbers = {};
  std::ranges::copy(inputs, numbers.begin());
  Result result = {};
  for (; made.part <= kSccPart; ++made.part) {
    const bool is_wanted = made.part == kSccPart ? semantics.scc != SccResult::kUnchanged
                                                 : !IsComparison(action.function) && (made.part == 0 || action.wide);
    if (is_wanted) result[made.part] = is_constant ? Constant(*made.Evaluate(numbers)) : terms_.Compute(made);
  }
  if (semantics.scc == SccResult::kNotZero && !action.wide && !is_constant) {
    result[kSccPart] = terms_.Compute({.action = {kNotEqual}, .part = kSccPart, .a = {result[0], 0}});
  }
  return result;
}

// ACO keeps SCC over a long jump by adding it to the address, and clearing the bit again.
std::optional<Term> Evaluator::WithoutCarry(Term term) {
  const Computation* made = terms_.Find(term);
  if (made == nullptr || made->action.function != kAddCarry || made->part != 0) return std::nullopt;
  const Term sum = terms_.Compute({.action = {kAdd}, .a = made->a, .b = made->b});
  return terms_.NumberOf(sum).value_or(1) % 2 == 0 ? std::optional(sum) : std::nullopt;
}

// A term stands for a whole word that never changes, so a narrow or a coherent load gives none.
std::optional<uint32_t> Evaluator::ArgumentLoadedBy(const Operation& op, const RegisterTerms& registers) const {
  if (!descriptor_.kernarg_pointer || op.Has(Trait::kNarrowLoad) || op.scope != Scope::kNone) return std::nullopt;
  const auto distance = [&](RegisterRange base) -> std::optional<uint32_t> {
    const Term start = MakeTerm(TermKind::kEntry, static_cast<uint64_t>(*descriptor_.kernarg_pointer));
    const Term address = Read(base, registers).value_or(TermPair())[0];
    if (address == start) return 0;
    const Computation* sum = terms_.Find(address);
    const bool is_offset =
        sum != nullptr && sum->action.function == kAdd && sum->part == 0 && sum->a[0] == start && IsConstant(sum->b[0]);
    return is_offset ? terms_.NumberOf(sum->b[0]) : std::nullopt;
  };
  const auto number = [&](RegisterRange range) {
    const std::optional<TermPair> offset = Read(range, registers);
    return offset && IsConstant((*offset)[0]) ? terms_.NumberOf((*offset)[0]) : std::nullopt;
  };
  return LoadedArgument(program_.target, op, distance, number);
}

}  // namespace wavecnt::inline analysis
