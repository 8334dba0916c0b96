#include "verifier/validity/formula_machine.h"

#include <algorithm>

#include "models/semantics.h"

namespace wavecnt::inline verifier {
namespace {

bool IsCopy(const Calculation& how) { return FormulaOf(how).sources == 1 && FormulaOf(how).counts; }

}  // namespace

bool FormulaMachine::CanRun(const Operation& op) {
  if (!op.IsValu() && !op.IsSalu()) return false;
  const Recipe& recipe = *op.recipe;
  const bool is_plain = EnumSet<Crossing>{Crossing::kNone, Crossing::kDpp, Crossing::kDpp8}.Has(recipe.crossing);
  return is_plain && (recipe.calculations[0].formula != 0 || recipe.calculations[1].formula != 0) &&
         std::ranges::none_of(op.operands, &Operand::indexed);
}

Wide FormulaMachine::WholeSource(const Instruction& instruction, const Ingredient& source) {
  using enum Ingredient::Kind;
  const Operation& op = *instruction.op;
  if (source.kind == kOperand) {
    const RegisterRange registers = op.operands[source.number].registers;
    return {Read(registers.first), registers.count > 1 ? Read(registers.first + 1) : 0};
  }
  switch (instruction.has_symbol ? kUnknown : source.kind) {
    case kNumber:
      return {source.number, source.number >> 31 != 0 ? UINT32_MAX : 0};
    case kUnsigned:
      return {source.number, 0};
    case kLong:
      return {source.number, op.recipe->high_word};
    case kLowWord:
      return {source.number, Unknown()};
    default:
      return {Unknown(), Unknown()};
  }
}

Wide FormulaMachine::SourceOf(const Instruction& instruction, const Ingredient& source) {
  Wide value = WholeSource(instruction, source);
  if (source.bits.first == 32) return {value.high};
  if (source.bits.width < 32)
    value.low = BitField(value.low, source.bits.first, source.bits.width, source.extends_sign);
  if (source.is_absolute) value.low = value.low & INT32_MAX;
  if (source.is_negated) value.low = value.low ^ 1U << 31;
  return value;
}

// The value and the flag.
std::pair<Wide, Word> FormulaMachine::Calculate(const Instruction& instruction, const Calculation& how) {
  const Formula& formula = FormulaOf(how);
  Sourced sourced = {.how = how, .lane = Lane()};
  if (formula.sources > 0) sourced.a = SourceOf(instruction, how.sources[0]);
  if (formula.sources > 1) sourced.b = SourceOf(instruction, how.sources[1]);
  if (formula.sources > 2) sourced.c = SourceOf(instruction, how.sources[2]);
  if (formula.flag == FlagUse::kReadsScc) sourced.flag = Read(kScc);
  if (formula.flag == FlagUse::kReadsMask) sourced.flag = FlagOf(sourced.c);
  const Outcome outcome = formula.compute(sourced);
  return {Select(outcome.value_doubt, {Unknown(), Unknown()}, outcome.value),
          Select(outcome.flag_doubt, Unknown(), outcome.flag)};
}

// A VOPD, or a packed instruction.
void FormulaMachine::RunPair(const Instruction& instruction) {
  const Operation& op = *instruction.op;
  const auto& [first, second] = op.recipe->calculations;
  const auto register_of = [&](const Calculation& half) {
    return op.operands[half.destination].registers.first + half.result.first / 32;
  };
  const auto value_of = [&](const Calculation& half) {
    return half.formula == 0 ? Unknown() : Calculate(instruction, half).first.low;
  };
  if (register_of(first) == register_of(second))
    return Write(register_of(first), (value_of(first) & 0xffff) | value_of(second) << 16, false);
  for (const Calculation* half : {&first, &second}) Write(register_of(*half), value_of(*half), IsCopy(*half));
}

Word FormulaMachine::PlacedResult(const Operation& op, Word value) {
  const BitRange bits = op.recipe->calculations[0].result;
  if (bits.width == 32) return value;
  const OtherBits others = op.recipe->other_bits;
  const Word moved = BitField(value, 0, bits.width, others == OtherBits::kSign) << bits.first;
  if (others != OtherBits::kKept && others != OtherBits::kUnknown) return moved;
  return moved | (Unknown() & ~(((1U << bits.width) - 1) << bits.first));
}

void FormulaMachine::WriteAll(RegisterRange registers, Wide value, bool is_copy) {
  Write(registers.first, value.low, is_copy);
  if (registers.count > 1) Write(registers.first + 1, value.high, is_copy);
}

void FormulaMachine::Run(const Instruction& instruction) {
  const Operation& op = *instruction.op;
  const auto& [how, second] = op.recipe->calculations;
  if (second.destination != Calculation::kNoOperand) return RunPair(instruction);
  if (how.formula == 0) return;
  const auto [value, flag] = Calculate(instruction, how);
  for (size_t index = 0; index < op.operands.size(); ++index) {
    const RegisterRange registers = op.operands[index].registers;
    if (!op.operands[index].written) continue;
    if (index == how.destination) {
      if (op.mask_action.form == MaskAction::Form::kSavesExec) continue;
      WriteAll(registers, {PlacedResult(op, value.low), value.high}, IsCopy(how));
    } else if (registers.first == kExec && op.mask_action.form > MaskAction::Form::kPlain) {
      WriteAll(registers, value, false);
    } else if (op.IsValu() && !registers.IsVector()) {
      WriteAll(registers, MaskOf(flag), false);
    } else if (registers.first == kScc) {
      Write(kScc, flag, false);
    }
  }
}

}  // namespace wavecnt::inline verifier
