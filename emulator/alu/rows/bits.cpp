// Vector moves, logic, shifts and bit fields.
#include <bit>

#include "emulator/alu/bit_math.h"
#include "emulator/alu/row.h"

namespace wavecnt::inline emulator {
namespace {

// Bit 4a + 2b + c of the table is the result for bits a, b and c.
uint32_t ByTruthTable(uint32_t a, uint32_t b, uint32_t c, RowSetting table) {
  const auto choose = [](uint32_t by, uint32_t one, uint32_t zero) { return (by & one) | (~by & zero); };
  const auto by_c = [&](int first) {
    return choose(c, 0 - (table.bits >> (first + 1) & 1), 0 - (table.bits >> first & 1));
  };
  return choose(a, choose(b, by_c(6), by_c(4)), choose(b, by_c(2), by_c(0)));
}

// Selectors 8 to 11 spread the sign of a 16-bit part, 12 gives zeros, and those above give ones.
uint32_t PermutedBytes(uint64_t bytes, uint32_t selectors) {
  uint32_t result = 0;
  for (uint32_t first = 0; first < 32; first += 8) {
    const uint32_t selector = selectors >> first & 255;
    const uint64_t byte = selector < 8    ? bytes >> 8 * selector
                          : selector < 12 ? 0 - (bytes >> (16 * (selector - 8) + 15) & 1)
                          : selector > 12 ? 255
                                          : 0;
    result |= static_cast<uint32_t>(byte & 255) << first;
  }
  return result;
}

uint64_t JoinedWords(uint32_t high, uint32_t low) { return uint64_t{high} << 32 | low; }

uint32_t CountBelow(uint64_t mask, LaneIndex lane) {
  return static_cast<uint32_t>(std::popcount(mask & ((uint64_t{1} << lane.number) - 1)));
}

template <typename T>
void AddLogic(RowTable& table, std::string_view bits) {
  const auto add = [&](std::string_view names, const AluRow& row) { table.Add(names, row, bits); };
  add("V_CNDMASK_B#", RowOf([](T a, T b, bool takes_b) { return takes_b ? b : a; }));
  add("V_NOT_B#", RowOf([](T a) { return static_cast<T>(~a); }));
  add("V_AND_B#", RowOf([](T a, T b) { return static_cast<T>(a & b); }));
  add("V_OR_B#", RowOf([](T a, T b) { return static_cast<T>(a | b); }));
  add("V_XOR_B#", RowOf([](T a, T b) { return static_cast<T>(a ^ b); }));
  add("V_BITOP3_B#",
      RowOf([](T a, T b, T c, RowSetting truth) { return static_cast<T>(ByTruthTable(a, b, c, truth)); }));
}

template <typename T, typename Count>
void AddShifts(RowTable& table, std::string_view bits) {
  using Signed = std::make_signed_t<T>;
  const auto add = [&](std::string_view names, const AluRow& row) { table.Add(names, row, bits); };
  add("V_MOV_B# V_MOVRELS_B# V_MOVRELD_B# V_MOVRELSD_B# V_MOVRELSD_2_B#", RowOf([](T a) { return a; }));
  add("V_LSHLREV_B#", RowOf([](Count a, T b) { return static_cast<T>(b << ShiftCount<T>(a)); }));
  add("V_LSHRREV_B#", RowOf([](Count a, T b) { return static_cast<T>(b >> ShiftCount<T>(a)); }));
  add("V_ASHRREV_I#", RowOf([](Count a, Signed b) { return static_cast<Signed>(b >> ShiftCount<T>(a)); }));
}

void AddBitFields(RowTable& table) {
  table.Add("V_BFE_U32", RowOf([](uint32_t a, uint32_t b, uint32_t c) { return BitFieldOf(a, b, c & 31); }));
  table.Add("V_BFE_I32", RowOf([](int32_t a, uint32_t b, uint32_t c) { return BitFieldOf(a, b, c & 31); }));
  table.Add("V_BFI_B32", RowOf([](uint32_t a, uint32_t b, uint32_t c) { return (a & b) | (~a & c); }));
  table.Add("V_BFM_B32", RowOf([](uint32_t a, uint32_t b) { return FieldMask<uint32_t>(a, b); }));
  table.Add("V_BFREV_B32", RowOf([](uint32_t a) { return ReversedBits(a); }));
  table.Add("V_ALIGNBIT_B32", RowOf([](uint32_t a, uint32_t b, uint16_t c) {
              return static_cast<uint32_t>(JoinedWords(a, b) >> (c & 31));
            }));
  table.Add("V_ALIGNBYTE_B32", RowOf([](uint32_t a, uint32_t b, uint16_t c) {
              return static_cast<uint32_t>(JoinedWords(a, b) >> 8 * (c & 3));
            }));
  table.Add("V_PERM_B32",
            RowOf([](uint32_t a, uint32_t b, uint32_t c) { return PermutedBytes(JoinedWords(a, b), c); }));
  table.Add("V_BCNT_U32_B32",
            RowOf([](uint32_t a, uint32_t b) { return static_cast<uint32_t>(std::popcount(a)) + b; }));
  table.Add("V_FFBH_U32 V_CLZ_I32_U32", RowOf([](uint32_t a) { return ZerosAbove(a); }));
  table.Add("V_FFBL_B32 V_CTZ_I32_B32", RowOf([](uint32_t a) { return ZerosBelow(a); }));
  table.Add("V_FFBH_I32 V_CLS_I32", RowOf([](int32_t a) { return SignBitsAbove(a); }));
}

}  // namespace

void AddBitRows(RowTable& table) {
  AddLogic<uint16_t>(table, "16");
  AddLogic<uint32_t>(table, "32");
  AddShifts<uint16_t, uint16_t>(table, "16");
  AddShifts<uint32_t, uint32_t>(table, "32");
  AddShifts<uint64_t, uint32_t>(table, "64");
  AddBitFields(table);
  table.Add("V_ACCVGPR_READ_B32 V_ACCVGPR_WRITE_B32 V_ACCVGPR_MOV_B32", RowOf([](uint32_t a) { return a; }));
  table.Add("V_XNOR_B32", RowOf([](uint32_t a, uint32_t b) { return ~(a ^ b); }));
  table.Add("V_OR3_B32", RowOf([](uint32_t a, uint32_t b, uint32_t c) { return a | b | c; }));
  table.Add("V_XOR3_B32", RowOf([](uint32_t a, uint32_t b, uint32_t c) { return a ^ b ^ c; }));
  table.Add("V_AND_OR_B32", RowOf([](uint32_t a, uint32_t b, uint32_t c) { return (a & b) | c; }));
  table.Add("V_LSHL_OR_B32", RowOf([](uint32_t a, uint32_t b, uint32_t c) { return a << (b & 31) | c; }));
  table.Add("V_BITOP2_B32",
            RowOf([](uint32_t a, uint32_t b, RowSetting truth) { return ByTruthTable(a, b, 0, truth); }));
  table.Add("V_PRNG_B32", RowOf([](uint32_t a) { return NextRandomWord(a); }));
  table.Add("V_MBCNT_LO_U32_B32",
            RowOf([](uint32_t a, uint32_t b, LaneIndex lane) { return CountBelow(a, lane) + b; }));
  table.Add("V_MBCNT_HI_U32_B32",
            RowOf([](uint32_t a, uint32_t b, LaneIndex lane) { return CountBelow(JoinedWords(a, 0), lane) + b; }));
  // An address for ds_bpermute, within a group of `b` lanes.
  table.Add("V_PERMLANE_IDX_GEN_B32", RowOf([](uint32_t a, uint32_t b, LaneIndex lane) {
              return 4 * ((lane.number & ~(b - 1)) | (a & 63 & (b - 1)));
            }));
}

}  // namespace wavecnt::inline emulator
