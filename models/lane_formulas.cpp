#include <array>

#include "models/formula_parts.h"

namespace wavecnt::inline models {
namespace {

using enum FlagUse;
using enum Primitive;
using namespace formula;  // NOLINT(google-build-using-namespace): the rows are written in nothing else.

Outcome Just(Word value) { return {{value}}; }
Word Low24(In s, Wide value) { return BitField(value.low, 0, 24, s.how.is_signed); }
Word Low16(In s, Wide value) { return BitField(value.low, 0, 16, s.how.is_signed); }

// Its 32 bits hold the exact result.
Word Clamp16(In s, Word value) {
  const Word least = s.how.is_signed ? 0xffff8000 : 0;
  const Word most = s.how.is_signed ? 0x7fff : 0xffff;
  return Select(Less(value, least, true), least, Select(Less(most, value, true), most, value));
}

Word SignedLimit(Word sign_of) { return ShiftRight(sign_of, 31, true) ^ INT32_MAX; }

Outcome Add(In s) {
  Outcome sum = Sum(s, s.a, s.b);
  if (!s.how.clamps) return sum;
  Word& low = sum.value.low;
  low = s.how.width == 16 ? Clamp16(s, low)
        : s.how.is_signed ? Select(SumOverflows(s.a.low, s.b.low, low), SignedLimit(s.a.low), low)
                          : Select(Less(low, s.a.low), UINT32_MAX, low);
  return sum;
}

Outcome Subtract(In s, Wide a, Wide b) {
  Outcome difference = Difference(s, a, b);
  if (!s.how.clamps) return difference;
  Word& low = difference.value.low;
  low = s.how.width == 16 ? Clamp16(s, low)
        : s.how.is_signed ? Select(SumOverflows(low, b.low, a.low), SignedLimit(a.low), low)
                          : Select(Less(a.low, b.low), 0, low);
  return difference;
}

Wide SaturatedSum(In s) {
  Calculation how = s.how;
  how.clamps = true;
  return Add({.how = how, .a = s.a, .b = s.b, .wants_flag = false}).value;
}

Outcome WideMultiplyAdd(In s) {
  const Wide product = {s.a.low * s.b.low, MultiplyHigh(s.a.low, s.b.low, s.how.is_signed)};
  const Wide sum = product + s.c;
  if (!s.wants_flag) return {sum};
  const Word carry = Less(sum, product, false);
  return {sum, s.how.is_signed ? carry ^ (product.high ^ s.c.high) >> 31 : carry};
}

// The 64-bit form supports counts up to 4. For more, AMD's pseudocode takes three bits, and its prose says 0.
Outcome ShiftAndAdd(In s) {
  Outcome sum = Sum(s, Left(s, s.a, s.b.low), s.c);
  if (IsWide(s)) sum.value_doubt = Less(4, s.b.low);
  return sum;
}

// Older manuals take five bits of the count, and newer ones two.
Outcome AlignBytes(In s) {
  return {.value = {ShiftRight({s.b.low, s.a.low}, (s.c.low & 3) << 3, false).low}, .value_doubt = s.c.low & 0x1c};
}

// These three give -1 where there is no such bit.
Word FirstFromTop(In s, Wide value) {
  const Word low = Select(value.low, Apply(kLeadingZeros, value.low) + (IsWide(s) ? 32 : 0), UINT32_MAX);
  return IsWide(s) ? Select(value.high, Apply(kLeadingZeros, value.high), low) : low;
}
Word FirstFromBottom(In s, Wide value) {
  const Word low = Apply(kReverse, value.low);
  return FirstFromTop(s, IsWide(s) ? Wide{Apply(kReverse, value.high), low} : Wide{low});
}
Word FirstUnlikeSign(In s) {
  const Word sign = ShiftRight(IsWide(s) ? s.a.high : s.a.low, 31, true);
  return FirstFromTop(s, {s.a.low ^ sign, s.a.high ^ sign});
}

Outcome Reverse(In s) {
  const Word low = Apply(kReverse, s.a.low);
  return {IsWide(s) ? Wide{Apply(kReverse, s.a.high), low} : Wide{low}};
}

Outcome FieldMask(In s) { return {Left(s, Difference(s, Left(s, {1}, s.a.low), {1}).value, s.b.low)}; }

Outcome SetBit(In s, bool value) {
  const Wide bit = Left(s, {1}, s.a.low);
  return {value ? Wide{s.b.low | bit.low, s.b.high | bit.high} : Wide{s.b.low & ~bit.low, s.b.high & ~bit.high}};
}

// The constant is MaskAction's truth table.
Outcome MaskLogic(In s) {
  uint32_t table = 0;
  for (uint32_t row = 0; row < 4; ++row) table |= (s.how.constant >> row & 1) * 3U << 2 * row;
  return Tested(s, Logic(s, table));
}

// Selectors 0 to 7 name a byte, 8 to 11 the sign of an odd one, 12 no bits, and the rest all bits.
Outcome PermuteBytes(In s) {
  Word result = 0;
  for (uint32_t byte = 0; byte < 4; ++byte) {
    const Word selector = BitField(s.c.low, 8 * byte, 8);
    const Word named = Select(selector & 4, s.a.low, s.b.low) >> (selector << 3) & 255;
    const Word sign = Select(Select(selector & 2, s.a.low, s.b.low) >> (selector << 4 | 15) & 1, 255, 0);
    const Word chosen =
        Select(Less(selector, 8), named, Select(Less(selector, 12), sign, Select(Equal(selector, 12), 0, 255)));
    result = result | chosen << 8 * byte;
  }
  return Just(result);
}

Outcome LanesBelow(In s, uint32_t first) {
  const Word below = Select(Less(s.lane, first), 0, Select(Less(s.lane, first + 32), (1 << s.lane) - 1, UINT32_MAX));
  return Just(Apply(kCountOnes, s.a.low & below) + s.b.low);
}

Outcome Median(In s) { return {Most(s, Least(s, s.a, s.b), Least(s, Most(s, s.a, s.b), s.c))}; }
Outcome Pack(Word low, Word high) { return Just((low & 0xffff) | high << 16); }
Word Distance(In s) { return Most(s, s.a, s.b).low - Least(s, s.a, s.b).low; }

Word FloatBelow(Wide a, Wide b) { return Apply(kFloatLess, a.low, b.low); }
Word FloatSame(In s) { return Apply(kFloatEqual, s.a.low, s.b.low); }
Word FloatNegated(Wide a) { return a.low ^ 1U << 31; }

Word IsDenormal(Word value) { return Less((value & INT32_MAX) - 1, 0x7fffff); }
Word IsNan(Word value) { return Less(0x7f800000, value & INT32_MAX); }

Outcome Rounded(Word value) { return {.value = {value}, .is_float = true}; }

// Whether denormals are flushed depends on MODE and on the opcode, and a NaN's bits need not be the host's.
Outcome Float(In s, Word value, Word doubt = 0) {
  for (const Word word : {s.a.low, s.b.low, s.c.low, value}) doubt = doubt | IsDenormal(word);
  return {.value = {value}, .value_doubt = doubt | IsNan(value), .is_float = true};
}
Outcome FloatHolds(In s, Word flag) {
  return {.flag = flag, .flag_doubt = IsDenormal(s.a.low) | IsDenormal(s.b.low), .is_float = true};
}

Outcome MultiplyThenAdd(In s) {
  const Word product = Apply(kFloatMultiply, s.a.low, s.b.low);
  return Float(s, Apply(kFloatAdd, product, s.c.low), IsDenormal(product));
}

// In two steps, since one power of two cannot span all exponents.
Outcome Scaled(In s) {
  const auto power = [](Word exponent) { return (exponent + 127) << 23; };
  const Word least = static_cast<uint32_t>(-252);
  const Word exponent = Select(Less(s.b.low, least, true), least, Select(Less(254, s.b.low, true), 254, s.b.low));
  const Word half = ShiftRight(exponent, 1, true);
  const Word value = Apply(kFloatMultiply, Apply(kFloatMultiply, s.a.low, power(half)), power(exponent - half));
  return Float({.how = s.how, .a = s.a}, value, Less(s.b.low, least, true));
}

// The first row that matches a name applies. A packed or a dual instruction goes by the name of a plain one.
constexpr auto kRows = std::to_array<Formula>({
    {"V_MOV_B* V_ACCVGPR_* *_MOVRELS_* *_MOVRELD_* V_MOVRELSD_B32", 1, [](In s) { return Outcome{s.a}; }, kNone, true},
    {"V_CNDMASK_*", 3, [](In s) { return Just(Select(s.flag, s.b.low, s.a.low)); }, kReadsMask},
    {"S_CMOV*", 2, [](In s) { return Outcome{Select(s.flag, s.a, s.b)}; }, kReadsScc},

    {"V_ADDC_* V_ADD_CO_CI_*", 3, [](In s) { return Sum(s, s.a, s.b, s.flag); }, kReadsMask, true},
    {"V_SUBB_* V_SUB_CO_CI_*", 3, [](In s) { return Difference(s, s.a, s.b, s.flag); }, kReadsMask, true},
    {"V_SUBBREV_* V_SUBREV_CO_CI_*", 3, [](In s) { return Difference(s, s.b, s.a, s.flag); }, kReadsMask, true},
    {"V_ADD_U* V_ADD_I* V_ADD_CO_* V_ADD_NC_*", 2, Add, kNone, true},
    {"V_SUB_U* V_SUB_I* V_SUB_CO_* V_SUB_NC_*", 2, [](In s) { return Subtract(s, s.a, s.b); }, kNone, true},
    {"V_SUBREV_U* V_SUBREV_I* V_SUBREV_CO_* V_SUBREV_NC_*", 2, [](In s) { return Subtract(s, s.b, s.a); }, kNone, true},
    {"V_ADD3_*", 3, [](In s) { return Just(s.a.low + s.b.low + s.c.low); }, kNone, true},
    {"V_LSHL_ADD_*", 3, ShiftAndAdd, kNone, true},
    {"V_ADD_LSHL_*", 3, [](In s) { return Just((s.a.low + s.b.low) << s.c.low); }},
    {"V_XAD_*", 3, [](In s) { return Just((s.a.low ^ s.b.low) + s.c.low); }},
    {"V_SAD_U32", 3, [](In s) { return Just(Distance(s) + s.c.low); }},

    {"V_MUL_HI_*24", 2, [](In s) { return Just(MultiplyHigh(Low24(s, s.a), Low24(s, s.b), s.how.is_signed)); }},
    {"V_MUL_*24", 2, [](In s) { return Just(Low24(s, s.a) * Low24(s, s.b)); }},
    {"V_MAD_*24", 3, [](In s) { return Just(Low24(s, s.a) * Low24(s, s.b) + s.c.low); }},
    {"V_MAD_U32_U16 V_MAD_I32_I16", 3, [](In s) { return Just(Low16(s, s.a) * Low16(s, s.b) + s.c.low); }},
    {"V_MAD_*U64_U32 V_MAD_*I64_I32", 3, WideMultiplyAdd},
    {"V_MAD_U32 V_MAD_*U16 V_MAD_*I16", 3, [](In s) { return Just(s.a.low * s.b.low + s.c.low); }},

    {"V_MIN3_I* V_MIN3_U*", 3, [](In s) { return Outcome{Least(s, Least(s, s.a, s.b), s.c)}; }},
    {"V_MAX3_I* V_MAX3_U*", 3, [](In s) { return Outcome{Most(s, Most(s, s.a, s.b), s.c)}; }},
    {"V_MED3_I* V_MED3_U*", 3, Median},
    {"V_ADD_MIN_*", 3, [](In s) { return Outcome{Least(s, SaturatedSum(s), s.c)}; }},
    {"V_ADD_MAX_*", 3, [](In s) { return Outcome{Most(s, SaturatedSum(s), s.c)}; }},
    {"V_MINMAX_I* V_MINMAX_U*", 3, [](In s) { return Outcome{Most(s, Least(s, s.a, s.b), s.c)}; }},
    {"V_MAXMIN_I* V_MAXMIN_U*", 3, [](In s) { return Outcome{Least(s, Most(s, s.a, s.b), s.c)}; }},

    {"V_LSHLREV_*", 2, [](In s) { return Outcome{Left(s, s.b, s.a.low)}; }},
    {"V_LSHRREV_* V_ASHRREV_*", 2, [](In s) { return Outcome{Right(s, s.b, s.a.low)}; }},
    {"V_LSHL_OR_*", 3, [](In s) { return Just(s.a.low << s.b.low | s.c.low); }},
    {"V_AND_OR_*", 3, [](In s) { return Outcome{Logic(s, (kA & kB) | kC)}; }},
    {"V_OR3_*", 3, [](In s) { return Outcome{Logic(s, kA | kB | kC)}; }},
    {"V_XOR3_*", 3, [](In s) { return Outcome{Logic(s, kA ^ kB ^ kC)}; }},
    {"V_XNOR_*", 2, [](In s) { return Outcome{Logic(s, ~(kA ^ kB))}; }},
    {"V_BFI_*", 3, [](In s) { return Outcome{Logic(s, (kA & kB) | (~kA & kC))}; }},
    {"V_BITOP3_*", 3, [](In s) { return Outcome{Logic(s, s.how.constant)}; }},
    {"V_BITOP2_*", 2, [](In s) { return Just(Bitwise(s.how.constant, s.a.low, s.b.low, 0)); }},
    {"S_NAND_* S_NOR_* S_XNOR_* S_*_SAVEEXEC_* S_*_WREXEC_*", 2, MaskLogic},

    {"V_BFE_*", 3, [](In s) { return Outcome{Field(s, s.a, s.b.low, s.c.low & 31)}; }},
    {"*_BFM_*", 2, FieldMask},
    {"S_BITSET0_*", 2, [](In s) { return SetBit(s, false); }},
    {"S_BITSET1_*", 2, [](In s) { return SetBit(s, true); }},
    {"V_BFREV_* S_BREV_*", 1, Reverse},
    {"V_ALIGNBIT_*", 3, [](In s) { return Just(ShiftRight({s.b.low, s.a.low}, s.c.low & 31, false).low); }},
    {"V_ALIGNBYTE_*", 3, AlignBytes},
    {"V_PERM_B32", 3, PermuteBytes},
    {"S_PACK_LL_*", 2, [](In s) { return Pack(s.a.low, s.b.low); }},
    {"S_PACK_LH_*", 2, [](In s) { return Pack(s.a.low, s.b.low >> 16); }},
    {"S_PACK_HL_*", 2, [](In s) { return Pack(s.a.low >> 16, s.b.low); }},
    {"S_PACK_HH_*", 2, [](In s) { return Pack(s.a.low >> 16, s.b.low >> 16); }},
    {"V_CVT_U32_U16 V_CVT_I32_I16", 1, [](In s) { return Just(Low16(s, s.a)); }},
    {"V_BCNT_*", 2, [](In s) { return Just(Apply(kCountOnes, s.a.low) + s.b.low); }},
    {"V_MBCNT_LO_*", 2, [](In s) { return LanesBelow(s, 0); }},
    {"V_MBCNT_HI_*", 2, [](In s) { return LanesBelow(s, 32); }},
    {"V_FFBH_U32 V_CLZ_* S_FLBIT_I32_B*", 1, [](In s) { return Just(FirstFromTop(s, s.a)); }},
    {"V_FFBH_I32 V_CLS_* S_FLBIT_I32*", 1, [](In s) { return Just(FirstUnlikeSign(s)); }},
    {"V_FFBL_* V_CTZ_* S_FF1_*", 1, [](In s) { return Just(FirstFromBottom(s, s.a)); }},
    {"S_FF0_*", 1, [](In s) { return Just(FirstFromBottom(s, Logic(s, ~kA))); }},

    {"*_CVT_F32_U32", 1, [](In s) { return Rounded(Apply(kFloatFromUnsigned, s.a.low)); }},
    {"*_CVT_F32_I32", 1, [](In s) { return Rounded(Apply(kFloatFromSigned, s.a.low)); }},
    {"V_CVT_F32_UBYTE*", 1,
     [](In s) { return Just(Apply(kFloatFromUnsigned, BitField(s.a.low, 8 * s.how.constant, 8))); }},
    {"*_CVT_U32_F32", 1, [](In s) { return Just(Apply(kFloatToUnsigned, s.a.low)); }},
    {"*_CVT_I32_F32", 1, [](In s) { return Just(Apply(kFloatToSigned, s.a.low)); }},
    {"V_RCP_F32 V_RCP_IFLAG_F32 V_S_RCP_F32", 1, [](In s) { return Float(s, Apply(kReciprocal, s.a.low)); }},
    {"V_LDEXP_F32", 2, Scaled},
    {"*_TRUNC_F32", 1, [](In s) { return Float(s, Apply(kTruncate, s.a.low)); }},
    {"V_MUL_F32 S_MUL_F32", 2, [](In s) { return Float(s, Apply(kFloatMultiply, s.a.low, s.b.low)); }},
    {"V_ADD_F32 S_ADD_F32", 2, [](In s) { return Float(s, Apply(kFloatAdd, s.a.low, s.b.low)); }},
    {"V_SUB_F32 S_SUB_F32", 2, [](In s) { return Float(s, Apply(kFloatAdd, s.a.low, FloatNegated(s.b))); }},
    {"V_SUBREV_F32", 2, [](In s) { return Float(s, Apply(kFloatAdd, FloatNegated(s.a), s.b.low)); }},
    {"V_FMA_F32 V_FMAC_F32 S_FMAC_F32 *_FMAMK_F32 *_FMAAK_F32", 3,
     [](In s) { return Float(s, Apply(kFloatFma, s.a.low, s.b.low, s.c.low)); }},
    {"V_MAD_F32 V_MAC_F32 V_MADMK_F32 V_MADAK_F32", 3, MultiplyThenAdd},
    {"*_CMP_LT_F32 *_CMPX_LT_F32", 2, [](In s) { return FloatHolds(s, FloatBelow(s.a, s.b)); }},
    {"*_CMP_GT_F32 *_CMPX_GT_F32", 2, [](In s) { return FloatHolds(s, FloatBelow(s.b, s.a)); }},
    {"*_CMP_LE_F32 *_CMPX_LE_F32", 2, [](In s) { return FloatHolds(s, FloatBelow(s.a, s.b) | FloatSame(s)); }},
    {"*_CMP_GE_F32 *_CMPX_GE_F32", 2, [](In s) { return FloatHolds(s, FloatBelow(s.b, s.a) | FloatSame(s)); }},
    {"*_CMP_EQ_F32 *_CMPX_EQ_F32", 2, [](In s) { return FloatHolds(s, FloatSame(s)); }},
    {"*_CMP_NEQ_F32 *_CMPX_NEQ_F32", 2, [](In s) { return FloatHolds(s, IsZero(FloatSame(s))); }},
});

}  // namespace

std::span<const Formula> LaneFormulas() { return kRows; }

}  // namespace wavecnt::inline models
