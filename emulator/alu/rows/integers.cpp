// Vector integer arithmetic.
#include <algorithm>
#include <cstdlib>

#include "emulator/alu/bit_math.h"
#include "emulator/alu/row.h"

namespace wavecnt::inline emulator {
namespace {

template <typename T, typename Lambda, typename... Parameters>
AluRow ClampableCall(int64_t (Lambda::*)(Parameters...) const) {
  AluRow row = RowOf([](Parameters... values) { return static_cast<T>(Lambda()(values...)); });
  row.clamping_loop = RowOf([](Parameters... values) { return Saturated<T>(Lambda()(values...)); }).loop;
  return row;
}

// The lambda gives the exact result. It wraps to a T, or saturates if the clamp bit is set.
template <typename T, typename Lambda>
AluRow Clampable(Lambda /*lambda*/) {
  return ClampableCall<T>(&Lambda::operator());
}

template <uint32_t kLimit, typename Lambda, typename... Parameters>
AluRow CarryingCall(Flagged<uint32_t> (Lambda::*)(Parameters...) const) {
  AluRow row = RowOf(Lambda());
  row.clamping_loop = RowOf([](Parameters... values) {
                        const auto [value, carries] = Lambda()(values...);
                        return Flagged<uint32_t>{carries ? kLimit : value, carries};
                      }).loop;
  return row;
}

// With the clamp bit, a result that carries is `kLimit`.
template <uint32_t kLimit, typename Lambda>
AluRow Carrying(Lambda /*lambda*/) {
  return CarryingCall<kLimit>(&Lambda::operator());
}

Flagged<uint32_t> SumWithCarry(uint32_t a, uint32_t b, bool carry) {
  const uint32_t sum = a + b + (carry ? 1 : 0);
  return {sum, ((a & b) | ((a | b) & ~sum)) >> 31 != 0};
}

Flagged<uint32_t> DifferenceWithBorrow(uint32_t a, uint32_t b, bool borrow) {
  const auto [difference, carries] = SumWithCarry(a, ~b, !borrow);
  return {difference, !carries};
}

int64_t Unsigned24(uint32_t a) { return a & 0xffffff; }
int64_t Signed24(int32_t a) { return a << 8 >> 8; }

// The flag is bit 64 of the exact result.
Flagged<uint64_t> WideMad(uint32_t a, uint32_t b, uint64_t c) {
  const uint64_t sum = uint64_t{a} * b + c;
  return {sum, sum < c};
}

Flagged<uint64_t> SignedWideMad(int32_t a, int32_t b, int64_t c) {
  const auto product = static_cast<uint64_t>(int64_t{a} * b);
  const auto addend = static_cast<uint64_t>(c);
  const uint64_t sum = product + addend;
  // Bit 64 of the exact sum, which is its sign.
  return {sum, ((product & addend) | ((product ^ addend) & sum)) >> 63 != 0};
}

template <typename T>
void AddNarrowIntegers(RowTable& table, std::string_view type) {
  const auto add = [&](std::string_view names, const AluRow& row) { table.Add(names, row, type); };
  const auto select = [&](std::string_view names, const AluRow& row) {
    add(names, row.With({RowTrait::kIgnoresClamp}));
  };
  add("V_ADD_# V_ADD_NC_#", Clampable<T>([](T a, T b) { return int64_t{a} + b; }));
  add("V_SUB_# V_SUB_NC_#", Clampable<T>([](T a, T b) { return int64_t{a} - b; }));
  select("V_MIN_#", RowOf([](T a, T b) -> T { return std::min(a, b); }));
  select("V_MAX_#", RowOf([](T a, T b) -> T { return std::max(a, b); }));
  select("V_MIN3_#", RowOf([](T a, T b, T c) -> T { return std::min(std::min(a, b), c); }));
  select("V_MAX3_#", RowOf([](T a, T b, T c) -> T { return std::max(std::max(a, b), c); }));
  select("V_MED3_#", RowOf([](T a, T b, T c) -> T { return std::max(std::min(a, b), std::min(std::max(a, b), c)); }));
  select("V_ADD_MIN_#", RowOf([](T a, T b, T c) -> T { return std::min(Saturated<T>(int64_t{a} + b), c); }));
  select("V_ADD_MAX_#", RowOf([](T a, T b, T c) -> T { return std::max(Saturated<T>(int64_t{a} + b), c); }));
  if constexpr (std::is_unsigned_v<T>)
    add("V_SUBREV_# V_SUBREV_NC_#", Clampable<T>([](T a, T b) { return int64_t{b} - a; }));
  if constexpr (sizeof(T) == 2) {
    add("V_MAD_# V_MAD_LEGACY_#", Clampable<T>([](T a, T b, T c) { return int64_t{a} * b + c; }));
  } else {
    select("V_MINMAX_#", RowOf([](T a, T b, T c) -> T { return std::max(std::min(a, b), c); }));
    select("V_MAXMIN_#", RowOf([](T a, T b, T c) -> T { return std::min(std::max(a, b), c); }));
  }
}

void AddCarries(RowTable& table) {
  table.Add("V_ADD_CO_U32", Carrying<UINT32_MAX>([](uint32_t a, uint32_t b) { return SumWithCarry(a, b, false); }));
  table.Add("V_SUB_CO_U32", Carrying<0>([](uint32_t a, uint32_t b) { return DifferenceWithBorrow(a, b, false); }));
  table.Add("V_SUBREV_CO_U32", Carrying<0>([](uint32_t a, uint32_t b) { return DifferenceWithBorrow(b, a, false); }));
  table.Add("V_ADDC_U32 V_ADDC_CO_U32 V_ADD_CO_CI_U32",
            Carrying<UINT32_MAX>([](uint32_t a, uint32_t b, bool carry) { return SumWithCarry(a, b, carry); }));
  table.Add("V_SUBB_U32 V_SUBB_CO_U32 V_SUB_CO_CI_U32",
            Carrying<0>([](uint32_t a, uint32_t b, bool borrow) { return DifferenceWithBorrow(a, b, borrow); }));
  table.Add("V_SUBBREV_U32 V_SUBBREV_CO_U32 V_SUBREV_CO_CI_U32",
            Carrying<0>([](uint32_t a, uint32_t b, bool borrow) { return DifferenceWithBorrow(b, a, borrow); }));
  table.Add("V_MAD_U64_U32 V_MAD_CO_U64_U32",
            RowOf([](uint32_t a, uint32_t b, uint64_t c) { return WideMad(a, b, c); }));
  table.Add("V_MAD_I64_I32 V_MAD_CO_I64_I32",
            RowOf([](int32_t a, int32_t b, int64_t c) { return SignedWideMad(a, b, c); }));
}

void AddProducts(RowTable& table) {
  table.Add("V_MUL_LO_U16", RowOf([](uint16_t a, uint16_t b) { return static_cast<uint16_t>(uint32_t{a} * b); }));
  table.Add("V_MUL_LO_U32 V_MUL_LO_I32", RowOf([](uint32_t a, uint32_t b) { return a * b; }));
  table.Add("V_MUL_HI_U32", RowOf([](uint32_t a, uint32_t b) { return static_cast<uint32_t>(uint64_t{a} * b >> 32); }));
  table.Add("V_MUL_HI_I32", RowOf([](int32_t a, int32_t b) { return static_cast<int32_t>(int64_t{a} * b >> 32); }));
  table.Add("V_MUL_U32_U24", Clampable<uint32_t>([](uint32_t a, uint32_t b) { return Unsigned24(a) * Unsigned24(b); }));
  table.Add("V_MUL_I32_I24", Clampable<int32_t>([](int32_t a, int32_t b) { return Signed24(a) * Signed24(b); }));
  table.Add("V_MUL_HI_U32_U24",
            RowOf([](uint32_t a, uint32_t b) { return static_cast<uint32_t>(Unsigned24(a) * Unsigned24(b) >> 32); }));
  table.Add("V_MUL_HI_I32_I24",
            RowOf([](int32_t a, int32_t b) { return static_cast<int32_t>(Signed24(a) * Signed24(b) >> 32); }));
  table.Add("V_MAD_U32", RowOf([](uint32_t a, uint32_t b, uint32_t c) { return a * b + c; }));
  table.Add("V_MAD_U32_U24",
            Clampable<uint32_t>([](uint32_t a, uint32_t b, uint32_t c) { return Unsigned24(a) * Unsigned24(b) + c; }));
  table.Add("V_MAD_I32_I24",
            Clampable<int32_t>([](int32_t a, int32_t b, int32_t c) { return Signed24(a) * Signed24(b) + c; }));
  table.Add("V_MAD_U32_U16",
            Clampable<uint32_t>([](uint16_t a, uint16_t b, uint32_t c) { return int64_t{a} * b + c; }));
  table.Add("V_MAD_I32_I16", Clampable<int32_t>([](int16_t a, int16_t b, int32_t c) { return int64_t{a} * b + c; }));
}

void AddWideIntegers(RowTable& table) {
  AluRow sum = RowOf([](uint64_t a, uint64_t b) { return a + b; });
  sum.clamping_loop = RowOf([](uint64_t a, uint64_t b) { return a + std::min(b, ~a); }).loop;
  table.Add("V_ADD_U64", sum);
  AluRow difference = RowOf([](uint64_t a, uint64_t b) { return a - b; });
  difference.clamping_loop = RowOf([](uint64_t a, uint64_t b) { return a - std::min(a, b); }).loop;
  table.Add("V_SUB_U64", difference);
  table.Add("V_MUL_U64", RowOf([](uint64_t a, uint64_t b) { return a * b; }));
  table.Add("V_MAD_NC_U64_U32", RowOf([](uint32_t a, uint32_t b, uint64_t c) { return WideMad(a, b, c).value; }));
  table.Add("V_MAD_NC_I64_I32", RowOf([](int32_t a, int32_t b, int64_t c) { return SignedWideMad(a, b, c).value; }));
  table.Add("V_MIN_U64", RowOf([](uint64_t a, uint64_t b) { return std::min(a, b); }));
  table.Add("V_MAX_U64", RowOf([](uint64_t a, uint64_t b) { return std::max(a, b); }));
  table.Add("V_MIN_I64", RowOf([](int64_t a, int64_t b) { return std::min(a, b); }));
  table.Add("V_MAX_I64", RowOf([](int64_t a, int64_t b) { return std::max(a, b); }));
  // The hardware takes a count above 4 for 0.
  table.Add("V_LSHL_ADD_U64",
            RowOf([](uint64_t a, uint32_t b, uint64_t c) { return (a << ((b & 7) > 4 ? 0 : b & 7)) + c; }));
}

// The sum of the distances between fields. A masked one passes over the fields of `b` that are 0.
int64_t SumOfDistances(uint32_t a, uint32_t b, uint32_t width, bool is_masked = false) {
  int64_t sum = 0;
  for (uint32_t first = 0; first < 32; first += width) {
    const int64_t reference = BitFieldOf(b, first, width);
    if (!is_masked || reference != 0) sum += std::abs(BitFieldOf(a, first, width) - reference);
  }
  return sum;
}

// Four sums, for the four bytes of `a` from each of its first four.
uint64_t SlidingDistances(uint64_t a, uint32_t b, uint64_t c, bool is_masked) {
  uint64_t sums = 0;
  for (uint32_t index = 0; index < 4; ++index) {
    const auto distance = static_cast<uint64_t>(SumOfDistances(static_cast<uint32_t>(a >> 8 * index), b, 8, is_masked));
    sums |= (((c >> 16 * index) + distance) & 0xffff) << 16 * index;
  }
  return sums;
}

void AddDistances(RowTable& table) {
  table.Add("V_SAD_U8",
            Clampable<uint32_t>([](uint32_t a, uint32_t b, uint32_t c) { return SumOfDistances(a, b, 8) + c; }));
  table.Add("V_SAD_U16",
            Clampable<uint32_t>([](uint32_t a, uint32_t b, uint32_t c) { return SumOfDistances(a, b, 16) + c; }));
  table.Add("V_SAD_U32",
            Clampable<uint32_t>([](uint32_t a, uint32_t b, uint32_t c) { return SumOfDistances(a, b, 32) + c; }));
  table.Add("V_SAD_HI_U8", Clampable<uint32_t>(
                               [](uint32_t a, uint32_t b, uint32_t c) { return (SumOfDistances(a, b, 8) << 16) + c; }));
  table.Add("V_MSAD_U8",
            Clampable<uint32_t>([](uint32_t a, uint32_t b, uint32_t c) { return SumOfDistances(a, b, 8, true) + c; }));
  const AluRow sliding = RowOf([](uint64_t a, uint32_t b, uint64_t c, RowSetting masked) {
    return SlidingDistances(a, b, c, masked.bits != 0);
  });
  table.Add("V_QSAD_PK_U16_U8", sliding);
  table.Add("V_MQSAD_PK_U16_U8", sliding.Setting(1));
  // The mean of each pair of bytes, rounded up where the third's is odd.
  table.Add("V_LERP_U8", RowOf([](uint32_t a, uint32_t b, uint32_t c) {
              return (a & b) + ((a ^ b) >> 1 & 0x7f7f7f7f) + ((a ^ b) & c & 0x01010101);
            }));
}

}  // namespace

void AddIntegerRows(RowTable& table) {
  AddNarrowIntegers<uint16_t>(table, "U16");
  AddNarrowIntegers<int16_t>(table, "I16");
  AddNarrowIntegers<uint32_t>(table, "U32");
  AddNarrowIntegers<int32_t>(table, "I32");
  table.Add("V_ADD3_U32", RowOf([](uint32_t a, uint32_t b, uint32_t c) { return a + b + c; }));
  table.Add("V_XAD_U32", RowOf([](uint32_t a, uint32_t b, uint32_t c) { return (a ^ b) + c; }));
  table.Add("V_LSHL_ADD_U32", RowOf([](uint32_t a, uint32_t b, uint32_t c) { return (a << (b & 31)) + c; }));
  table.Add("V_ADD_LSHL_U32", RowOf([](uint32_t a, uint32_t b, uint32_t c) { return (a + b) << (c & 31); }));
  AddCarries(table);
  AddProducts(table);
  AddWideIntegers(table);
  AddDistances(table);
}

}  // namespace wavecnt::inline emulator
