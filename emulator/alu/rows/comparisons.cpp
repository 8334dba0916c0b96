// v_cmp and v_cmpx. A predicate is the set of the orders for which it holds, so that one loop serves a type.
#include <cmath>
#include <string>

#include "emulator/alu/row.h"

namespace wavecnt::inline emulator {
namespace {

constexpr uint32_t kIfLess = 1;
constexpr uint32_t kIfEqual = 2;
constexpr uint32_t kIfGreater = 4;
constexpr uint32_t kIfUnordered = 8;

// At the index that is its set.
constexpr std::array<std::string_view, 16> kPredicateNames = {"F", "LT",  "EQ",  "LE",  "GT",  "LG",  "GE",  "O",
                                                              "U", "NGE", "NLG", "NGT", "NLE", "NEQ", "NLT", "TRU"};

template <typename T>
AluRow ComparisonRow() {
  return RowOf([](T a, T b, RowSetting predicate) {
    uint32_t order = a < b ? kIfLess : a == b ? kIfEqual : kIfGreater;
    if constexpr (std::is_floating_point_v<T>) order = std::isunordered(a, b) ? kIfUnordered : order;
    return (order & predicate.bits) != 0;
  });
}

void AddPredicates(RowTable& table, const AluRow& row, std::string_view type) {
  for (uint32_t set = 0; set < kPredicateNames.size(); ++set)
    table.Add("V_CMP_" + std::string(kPredicateNames[set]) + "_#", row.Setting(set), type);
  table.Add("V_CMP_NE_#", row.Setting(kIfLess | kIfGreater), type);
  table.Add("V_CMP_T_#", row.Setting(kIfLess | kIfEqual | kIfGreater | kIfUnordered), type);
}

// The float is taken as bits, so that no denormal is flushed. The classes are the two kinds of NaN, and then those of
// numbers from -infinity to +infinity.
template <typename Bits, int kFractionBits, typename Mask>
AluRow ClassRow() {
  return RowOf([](Bits bits, Mask classes) {
    constexpr Bits kSign = Bits{1} << (8 * sizeof(Bits) - 1);
    constexpr Bits kLeastNormal = Bits{1} << kFractionBits;
    constexpr Bits kInfinity = kSign - kLeastNormal;
    const Bits magnitude = bits & (kSign - 1);
    const int size = magnitude == 0 ? 0 : magnitude < kLeastNormal ? 1 : magnitude < kInfinity ? 2 : 3;
    const int of_number = bits >= kSign ? 5 - size : 6 + size;
    const int of_nan = (bits & kLeastNormal / 2) == 0 ? 0 : 1;
    return (classes >> (magnitude > kInfinity ? of_nan : of_number) & 1) != 0;
  });
}

}  // namespace

void AddComparisonRows(RowTable& table) {
  AddPredicates(table, ComparisonRow<uint16_t>(), "U16");
  AddPredicates(table, ComparisonRow<int16_t>(), "I16");
  AddPredicates(table, ComparisonRow<uint32_t>(), "U32");
  AddPredicates(table, ComparisonRow<int32_t>(), "I32");
  AddPredicates(table, ComparisonRow<uint64_t>(), "U64");
  AddPredicates(table, ComparisonRow<int64_t>(), "I64");
  AddPredicates(table, ComparisonRow<float>().Reading(AluType::kF16), "F16");
  AddPredicates(table, ComparisonRow<float>(), "F32");
  AddPredicates(table, ComparisonRow<double>(), "F64");
  table.Add("V_CMP_CLASS_F16", ClassRow<uint16_t, 10, uint16_t>());
  table.Add("V_CMP_CLASS_F32", ClassRow<uint32_t, 23, uint32_t>());
  table.Add("V_CMP_CLASS_F64", ClassRow<uint64_t, 52, uint32_t>());
}

}  // namespace wavecnt::inline emulator
