#include "models/semantics.h"

#include <algorithm>
#include <array>

#include "models/formula_parts.h"
#include "support/name_pattern.h"

namespace wavecnt::inline models {

namespace {

using enum ScalarFunction;
using enum SccResult;
using enum FlagUse;
using namespace formula;  // NOLINT(google-build-using-namespace): the rows are written in nothing else.

Outcome Truth(Word holds) { return {{holds}, holds}; }
Outcome Choice(In s, Word first) { return {Select(first, s.a, s.b), first}; }
// A tie sets SCC in the manuals of CDNA4, RDNA3.5 and RDNA4, and clears it in that of RDNA2.
Outcome Maximum(In s) {
  Outcome outcome = Choice(s, Below(s, s.b, s.a));
  if (s.wants_flag) outcome.flag_doubt = Same(s, s.a, s.b);
  return outcome;
}

Word BitOf(In s) { return Right(s, s.a, s.b.low).low & 1; }

// SCC is the overflow of a signed sum and the carry of an unsigned one.
Outcome Add(In s) {
  if (!s.how.is_signed) return Sum(s, s.a, s.b);
  const Word sum = s.a.low + s.b.low;
  return {{sum}, s.wants_flag ? SumOverflows(s.a.low, s.b.low, sum) : 0};
}

Outcome Subtract(In s) {
  if (!s.how.is_signed) return Difference(s, s.a, s.b);
  const Word difference = s.a.low - s.b.low;
  return {{difference}, s.wants_flag ? SumOverflows(difference, s.b.low, s.a.low) : 0};
}

Outcome ShiftAdd(In s) {
  const Outcome sum = Sum(s, {s.a.low << s.how.constant}, s.b);
  return {sum.value, s.wants_flag ? Select(s.a.low >> (32 - s.how.constant), 1, sum.flag) : 0};
}

Outcome CountOnes(In s) {
  return Tested(s, {Apply(Primitive::kCountOnes, s.a.low) + Apply(Primitive::kCountOnes, IsWide(s) ? s.a.high : 0)});
}

// The first row that matches a name applies.
constexpr auto kRows = std::to_array<Semantics>({
    {kUnknown, kUnchanged, {"*_F16* *_F32* *_WREXEC_*", 0, nullptr}},
    {kMove, kUnchanged, {"S_MOV_B* S_MOVK_*", 1, [](In s) { return Outcome{s.a}; }, kNone, true}},
    {kConditionalMove, kUnchanged, {"S_CMOV*", 1, nullptr, kReadsScc}},
    {kSelect, kUnchanged, {"S_CSELECT_*", 2, [](In s) { return Choice(s, s.flag); }, kReadsScc}},
    {kGetPc, kUnchanged, {"S_GETPC_*", 0, nullptr}},
    {kAdd, kCarry, {"S_ADD_I32 S_ADD_U* S_ADDK_*", 2, Add, kNone, true}},
    {kAddCarry, kCarry, {"S_ADDC_*", 2, [](In s) { return Sum(s, s.a, s.b, s.flag); }, kReadsScc, true}},
    {kSubtract, kCarry, {"S_SUB_*", 2, Subtract, kNone, true}},
    {kSubtractBorrow, kCarry, {"S_SUBB_*", 2, [](In s) { return Difference(s, s.a, s.b, s.flag); }, kReadsScc, true}},
    {kShiftAdd, kCarry, {"S_LSHL*_ADD_*", 2, ShiftAdd, kNone, true}},
    {kMultiplyHigh,
     kUnchanged,
     {"S_MUL_HI_* V_MUL_HI_I32 V_MUL_HI_U32", 2,
      [](In s) { return Outcome{{MultiplyHigh(s.a.low, s.b.low, s.how.is_signed)}}; }}},
    {kMultiply, kUnchanged, {"S_MUL_* S_MULK_* V_MUL_LO_* V_MUL_U64", 2, [](In s) { return Outcome{Product(s)}; }}},
    {kMinimum, kChoice, {"S_MIN_* V_MIN_I* V_MIN_U*", 2, [](In s) { return Choice(s, Below(s, s.a, s.b)); }}},
    {kMaximum, kChoice, {"S_MAX_* V_MAX_I* V_MAX_U*", 2, Maximum}},
    {kAbsolute,
     kNotZero,
     {"S_ABS_*", 1, [](In s) { return Tested(s, {Select(Below(s, s.a, {}), 0 - s.a.low, s.a.low)}); }}},
    {kNot, kNotZero, {"S_NOT_* V_NOT_*", 1, [](In s) { return Tested(s, Logic(s, ~kA)); }}},
    {kAnd, kNotZero, {"S_AND_B* V_AND_B*", 2, [](In s) { return Tested(s, Logic(s, kA & kB)); }}},
    {kOr, kNotZero, {"S_OR_B* V_OR_B*", 2, [](In s) { return Tested(s, Logic(s, kA | kB)); }}},
    {kXor, kNotZero, {"S_XOR_B* V_XOR_B*", 2, [](In s) { return Tested(s, Logic(s, kA ^ kB)); }}},
    {kAndNot, kNotZero, {"S_ANDN2_B*", 2, [](In s) { return Tested(s, Logic(s, kA & ~kB)); }}},
    {kOrNot, kNotZero, {"S_ORN2_B*", 2, [](In s) { return Tested(s, Logic(s, kA | ~kB)); }}},
    {kShiftLeft, kNotZero, {"S_LSHL_* V_LSHL_B*", 2, [](In s) { return Tested(s, Left(s, s.a, s.b.low)); }}},
    {kShiftRight,
     kNotZero,
     {"S_LSHR_* S_ASHR_* V_LSHR_B* V_ASHR_I*", 2, [](In s) { return Tested(s, Right(s, s.a, s.b.low)); }}},
    {kExtractField,
     kNotZero,
     {"S_BFE_*", 2, [](In s) { return Tested(s, Field(s, s.a, s.b.low, s.b.low >> 16 & 127)); }}},
    {kExtendByte, kUnchanged, {"S_SEXT_I32_I8", 1, [](In s) { return Outcome{{BitField(s.a.low, 0, 8, true)}}; }}},
    {kExtendShort, kUnchanged, {"S_SEXT_I32_I16", 1, [](In s) { return Outcome{{BitField(s.a.low, 0, 16, true)}}; }}},
    {kCountOnes, kNotZero, {"S_BCNT1_*", 1, CountOnes}},
    {kEqual, kComparison, {"S_CMP*_EQ_* V_CMP*_EQ_*", 2, [](In s) { return Truth(Same(s, s.a, s.b)); }}},
    {kNotEqual, kComparison, {"S_CMP*_LG_* V_CMP*_NE_*", 2, [](In s) { return Truth(IsZero(Same(s, s.a, s.b))); }}},
    {kLess, kComparison, {"S_CMP*_LT_* V_CMP*_LT_*", 2, [](In s) { return Truth(Below(s, s.a, s.b)); }}},
    {kLessEqual, kComparison, {"S_CMP*_LE_* V_CMP*_LE_*", 2, [](In s) { return Truth(IsZero(Below(s, s.b, s.a))); }}},
    {kGreater, kComparison, {"S_CMP*_GT_* V_CMP*_GT_*", 2, [](In s) { return Truth(Below(s, s.b, s.a)); }}},
    {kGreaterEqual,
     kComparison,
     {"S_CMP*_GE_* V_CMP*_GE_*", 2, [](In s) { return Truth(IsZero(Below(s, s.a, s.b))); }}},
    {kClearBit, kUnchanged, {"S_BITSET0_B32", 2, [](In s) { return Outcome{{s.b.low & ~(1 << s.a.low)}}; }}},
    {kBitClear, kComparison, {"S_BITCMP0_*", 2, [](In s) { return Truth(IsZero(BitOf(s))); }}},
    {kBitSet, kComparison, {"S_BITCMP1_*", 2, [](In s) { return Truth(BitOf(s)); }}},
});

const Semantics* FindRow(std::string_view opcode) {
  if (NameMatches(opcode, "*_F64*")) return kRows.data();
  const auto* row =
      std::ranges::find_if(kRows, [&](const Semantics& known) { return NameMatches(opcode, known.formula.opcodes); });
  return row == kRows.end() ? kRows.data() : row;
}

uint8_t ConstantOf(std::string_view opcode) {
  if (NameMatches(opcode, "S_LSHL*_ADD_*"))
    return static_cast<uint8_t>(opcode[std::string_view("S_LSHL").size()] - '0');
  if (NameMatches(opcode, "V_CVT_F32_UBYTE*")) return static_cast<uint8_t>(opcode.back() - '0');
  return opcode.starts_with("S_") ? MaskActionOf(opcode).truth : 0;
}

constexpr auto kRowOfFunction = [] {
  std::array<const Semantics*, kRows.size()> rows = {};
  for (const Semantics& row : kRows) rows.at(Index(row.function)) = &row;
  return rows;
}();

}  // namespace

const Semantics& SemanticsOf(ScalarFunction function) { return *kRowOfFunction[Index(function)]; }

Calculation CalculationOf(std::string_view opcode) {
  Calculation calculation = {.is_signed = NameMatches(opcode, "*_I32 *_I64"), .constant = ConstantOf(opcode)};
  if (opcode.starts_with("V_")) calculation.is_signed = NameMatches(opcode, "*_I32 *_I64 *_I16 *_I24");
  if (opcode.ends_with("64")) calculation.width = 64;
  if (NameMatches(opcode, "V_*16") && !NameMatches(opcode, "*32_*")) calculation.width = 16;
  if (const Semantics* row = FindRow(opcode); row->formula.compute != nullptr) {
    calculation.formula = static_cast<uint8_t>(row - kRows.data());
    return calculation;
  }
  const std::span<const Formula> others = LaneFormulas();
  const auto other = std::ranges::find_if(others, [&](const Formula& row) { return NameMatches(opcode, row.opcodes); });
  if (other != others.end()) calculation.formula = static_cast<uint8_t>(std::ssize(kRows) + (other - others.begin()));
  return calculation;
}

const Formula& FormulaOf(const Calculation& calculation) {
  return calculation.formula < kRows.size() ? kRows[calculation.formula].formula
                                            : LaneFormulas()[calculation.formula - kRows.size()];
}

ScalarAction ScalarActionOf(std::string_view opcode) {
  const ScalarFunction function = FindRow(opcode)->function;
  return {function, NameMatches(opcode, "*_I32 *_I64"), opcode.ends_with("64"),
          function == kShiftAdd ? ConstantOf(opcode) : uint8_t{0}};
}

MaskAction MaskActionOf(std::string_view opcode) {
  constexpr auto kTruths = std::to_array<ForNames<uint8_t>>({
      {"S_MOV_B*", 0b1100},
      {"S_NOT_B*", 0b0011},
      {"S_AND_*", 0b1000},
      {"S_OR_*", 0b1110},
      {"S_XOR_*", 0b0110},
      {"S_ANDN1_*", 0b0010},
      {"S_ANDN2_*", 0b0100},
      {"S_ORN1_*", 0b1011},
      {"S_ORN2_*", 0b1101},
      {"S_NAND_*", 0b0111},
      {"S_NOR_*", 0b0001},
      {"S_XNOR_*", 0b1001},
  });
  using enum MaskAction::Form;
  const auto* row = std::ranges::find_if(kTruths, [&](const auto& known) { return NameMatches(opcode, known.names); });
  if (row == kTruths.end()) return {};
  return {NameMatches(opcode, "*_SAVEEXEC_*") ? kSavesExec
          : NameMatches(opcode, "*_WREXEC_*") ? kWritesExec
                                              : kPlain,
          row->value};
}

Outcome ComputeScalar(ScalarAction action, Wide a, Wide b, Word scc) {
  const Calculation how = {
      .width = static_cast<uint8_t>(action.wide ? 64 : 32), .is_signed = action.is_signed, .constant = action.shift};
  return SemanticsOf(action.function).formula.compute({how, a, b, {}, scc});
}

ScalarOutcome ComputeScalar(ScalarAction action, uint64_t a, uint64_t b, bool scc) {
  const auto split = [&](uint64_t value) {
    return Wide{static_cast<uint32_t>(value), action.wide ? static_cast<uint32_t>(value >> 32) : 0};
  };
  const Outcome outcome = ComputeScalar(action, split(a), split(b), scc ? 1U : 0U);
  return {uint64_t{outcome.value.high.bits} << 32 | outcome.value.low.bits, outcome.flag.bits != 0};
}

}  // namespace wavecnt::inline models
