#include "models/semantics.h"

#include <algorithm>
#include <array>
#include <bit>

#include "support/name_pattern.h"

namespace wavecnt {

// The sources of one instruction, at its width and with its signedness.
struct Sourced {
  ScalarAction action;
  uint64_t a;
  uint64_t b;
  uint64_t scc;

  static uint64_t Extend(uint64_t value, int bits) {
    return static_cast<uint64_t>(static_cast<int64_t>(value << (64 - bits)) >> (64 - bits));
  }
  int bits() const { return action.wide ? 64 : 32; }
  int shift() const { return static_cast<int>(b) & (bits() - 1); }
  uint64_t Narrow(uint64_t value) const { return action.wide ? value : static_cast<uint32_t>(value); }
  uint64_t Signed(uint64_t value) const { return Extend(value, bits()); }
  bool Less(uint64_t x, uint64_t y) const {
    return action.is_signed ? static_cast<int64_t>(Signed(x)) < static_cast<int64_t>(Signed(y)) : x < y;
  }
  uint64_t ShiftedRight() const {
    return action.is_signed ? static_cast<uint64_t>(static_cast<int64_t>(Signed(a)) >> shift()) : a >> shift();
  }
  uint64_t Field() const {
    const int width = std::min(static_cast<int>(b >> 16) & 127, bits());
    if (width == 0) return 0;
    return action.is_signed ? Extend(ShiftedRight(), width) : ShiftedRight() << (64 - width) >> (64 - width);
  }

  ScalarOutcome Value(uint64_t value) const { return {Narrow(value), Narrow(value) != 0}; }
  // SCC is the overflow of a signed sum and the carry of an unsigned one.
  ScalarOutcome Sum(uint64_t sum, uint64_t signed_sum = 0) const {
    return {Narrow(sum), action.is_signed ? signed_sum != Signed(sum) : sum != Narrow(sum)};
  }
  ScalarOutcome Choice(bool first) const { return {first ? a : b, first}; }
};

namespace {

using enum ScalarFunction;
using enum SccResult;
using In = const Sourced&;

ScalarOutcome Truth(bool holds) { return {holds ? 1U : 0U, holds}; }

// The first row that matches a name applies.
constexpr auto kRows = std::to_array<Semantics>({
    {kUnknown, "*_F16* *_F32* *_WREXEC_*", 0, kUnchanged, nullptr},
    {kMove, "S_MOV_B* S_MOVK_*", 1, kUnchanged, [](In s) { return s.Value(s.a); }},
    {kConditionalMove, "S_CMOV*", 1, kUnchanged, nullptr, true},
    {kSelect, "S_CSELECT_*", 2, kUnchanged, [](In s) { return s.Choice(s.scc != 0); }, true},
    {kGetPc, "S_GETPC_*", 0, kUnchanged, nullptr},
    {kAdd, "S_ADD_I32 S_ADD_U* S_ADDK_*", 2, kCarry,
     [](In s) { return s.Sum(s.a + s.b, s.Signed(s.a) + s.Signed(s.b)); }},
    {kAddCarry, "S_ADDC_*", 2, kCarry, [](In s) { return s.Sum(s.a + s.b + s.scc); }, true},
    {kSubtract, "S_SUB_*", 2, kCarry, [](In s) { return s.Sum(s.a - s.b, s.Signed(s.a) - s.Signed(s.b)); }},
    {kSubtractBorrow, "S_SUBB_*", 2, kCarry, [](In s) { return s.Sum(s.a - s.b - s.scc); }, true},
    {kShiftAdd, "S_LSHL*_ADD_*", 2, kCarry, [](In s) { return s.Sum((s.a << s.action.shift) + s.b); }},
    {kMultiplyHigh, "S_MUL_HI_*", 2, kUnchanged,
     [](In s) { return s.Value((s.action.is_signed ? s.Signed(s.a) * s.Signed(s.b) : s.a * s.b) >> 32); }},
    {kMultiply, "S_MUL_* S_MULK_*", 2, kUnchanged, [](In s) { return s.Value(s.a * s.b); }},
    {kMinimum, "S_MIN_*", 2, kChoice, [](In s) { return s.Choice(s.Less(s.a, s.b)); }},
    {kMaximum, "S_MAX_*", 2, kChoice, [](In s) { return s.Choice(s.Less(s.b, s.a)); }},
    {kAbsolute, "S_ABS_*", 1, kNotZero, [](In s) { return s.Value(s.Less(s.a, 0) ? 0 - s.a : s.a); }},
    {kNot, "S_NOT_*", 1, kNotZero, [](In s) { return s.Value(~s.a); }},
    {kAnd, "S_AND_B*", 2, kNotZero, [](In s) { return s.Value(s.a & s.b); }},
    {kOr, "S_OR_B*", 2, kNotZero, [](In s) { return s.Value(s.a | s.b); }},
    {kXor, "S_XOR_B*", 2, kNotZero, [](In s) { return s.Value(s.a ^ s.b); }},
    {kAndNot, "S_ANDN2_B*", 2, kNotZero, [](In s) { return s.Value(s.a & ~s.b); }},
    {kOrNot, "S_ORN2_B*", 2, kNotZero, [](In s) { return s.Value(s.a | ~s.b); }},
    {kShiftLeft, "S_LSHL_*", 2, kNotZero, [](In s) { return s.Value(s.a << s.shift()); }},
    {kShiftRight, "S_LSHR_* S_ASHR_*", 2, kNotZero, [](In s) { return s.Value(s.ShiftedRight()); }},
    {kExtractField, "S_BFE_*", 2, kNotZero, [](In s) { return s.Value(s.Field()); }},
    {kExtendByte, "S_SEXT_I32_I8", 1, kUnchanged, [](In s) { return s.Value(Sourced::Extend(s.a, 8)); }},
    {kExtendShort, "S_SEXT_I32_I16", 1, kUnchanged, [](In s) { return s.Value(Sourced::Extend(s.a, 16)); }},
    {kCountOnes, "S_BCNT1_*", 1, kNotZero, [](In s) { return s.Value(static_cast<uint64_t>(std::popcount(s.a))); }},
    {kEqual, "S_CMP*_EQ_*", 2, kComparison, [](In s) { return Truth(s.a == s.b); }},
    {kNotEqual, "S_CMP*_LG_*", 2, kComparison, [](In s) { return Truth(s.a != s.b); }},
    {kLess, "S_CMP*_LT_*", 2, kComparison, [](In s) { return Truth(s.Less(s.a, s.b)); }},
    {kLessEqual, "S_CMP*_LE_*", 2, kComparison, [](In s) { return Truth(!s.Less(s.b, s.a)); }},
    {kGreater, "S_CMP*_GT_*", 2, kComparison, [](In s) { return Truth(s.Less(s.b, s.a)); }},
    {kGreaterEqual, "S_CMP*_GE_*", 2, kComparison, [](In s) { return Truth(!s.Less(s.a, s.b)); }},
    {kClearBit, "S_BITSET0_B32", 2, kUnchanged, [](In s) { return s.Value(s.b & ~(uint64_t{1} << (s.a & 31))); }},
    {kBitClear, "S_BITCMP0_*", 2, kComparison, [](In s) { return Truth((s.a >> s.shift() & 1) == 0); }},
    {kBitSet, "S_BITCMP1_*", 2, kComparison, [](In s) { return Truth((s.a >> s.shift() & 1) != 0); }},
});

constexpr auto kRowOfFunction = [] {
  std::array<const Semantics*, kRows.size()> rows = {};
  for (const Semantics& row : kRows) rows.at(Index(row.function)) = &row;
  return rows;
}();

}  // namespace

const Semantics& SemanticsOf(ScalarFunction function) { return *kRowOfFunction[Index(function)]; }

ScalarAction ScalarActionOf(std::string_view opcode) {
  const auto* row =
      std::ranges::find_if(kRows, [&](const Semantics& known) { return NameMatches(opcode, known.opcodes); });
  ScalarAction action = {row == kRows.end() ? kUnknown : row->function, NameMatches(opcode, "*_I32 *_I64"),
                         opcode.ends_with("64")};
  if (action.function == kShiftAdd)
    action.shift = static_cast<uint8_t>(opcode[std::string_view("S_LSHL").size()] - '0');
  return action;
}

MaskAction MaskActionOf(std::string_view opcode) {
  constexpr auto kTruths = std::to_array<std::pair<std::string_view, uint8_t>>({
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
  const auto* row = std::ranges::find_if(kTruths, [&](const auto& known) { return NameMatches(opcode, known.first); });
  if (row == kTruths.end()) return {};
  return {NameMatches(opcode, "*_SAVEEXEC_*") ? kSavesExec
          : NameMatches(opcode, "*_WREXEC_*") ? kWritesExec
                                              : kPlain,
          row->second};
}

ScalarOutcome ComputeScalar(ScalarAction action, uint64_t a, uint64_t b, bool scc) {
  const uint64_t mask = action.wide ? UINT64_MAX : UINT32_MAX;
  return SemanticsOf(action.function).compute({action, a & mask, b & mask, scc ? 1U : 0U});
}

}  // namespace wavecnt
