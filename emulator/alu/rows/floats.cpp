// Sums, products, minima and maxima of floats.
#include <cfloat>
#include <cmath>

#include "emulator/alu/row.h"
#include "emulator/alu/rows/float_math.h"

// Not every x86-64 has FMA, so the loader chooses between two builds of a function.
#if defined(__x86_64__)
#define WAVECNT_WITH_HOST_FMA __attribute__((target_clones("fma", "default")))
#else
#define WAVECNT_WITH_HOST_FMA
#endif

namespace wavecnt::inline emulator {
namespace {

// The hottest loop of all. It goes through a small buffer, which the compiler keeps in registers, so that its result
// may be one of its sources.
WAVECNT_WITH_HOST_FMA void FuseSingles(const LoopInputs& inputs, LaneWords* results) {
  const size_t count = inputs.count();
  const uint32_t* a = inputs.sources[0]->data();
  const uint32_t* b = inputs.sources[1]->data();
  const uint32_t* c = inputs.sources[2]->data();
  for (size_t first = 0; first < count; first += kLaneBatch) {
    std::array<float, kLaneBatch> sums;
    for (size_t lane = 0; lane < kLaneBatch; ++lane) {
      sums[lane] = std::fma(std::bit_cast<float>(a[first + lane]), std::bit_cast<float>(b[first + lane]),
                            std::bit_cast<float>(c[first + lane]));
    }
    for (size_t lane = 0; lane < kLaneBatch; ++lane) StoreLane(results, first + lane, sums[lane]);
  }
}

WAVECNT_WITH_HOST_FMA void FuseDoubles(const LoopInputs& inputs, LaneWords* __restrict results) {
  const size_t count = inputs.count();
  for (size_t lane = 0; lane < count; ++lane) {
    const double a = LoadLane<double>(inputs, 0, lane);
    StoreLane(results, lane, std::fma(a, LoadLane<double>(inputs, 1, lane), LoadLane<double>(inputs, 2, lane)));
  }
}

AluRow FusedRow(LaneLoop loop, AluType type) {
  return {.loop = loop, .sources = {type, type, type}, .computed = type, .result = type};
}

// Of two numbers, with -0 below +0.
template <bool kIsMax, typename T>
T Extreme(T a, T b) {
  const auto a_bits = std::bit_cast<BitsOfFloat<T>>(a);
  const auto b_bits = std::bit_cast<BitsOfFloat<T>>(b);
  if (a == b) return std::bit_cast<T>(kIsMax ? a_bits & b_bits : a_bits | b_bits);
  return (a > b) == kIsMax ? a : b;
}

// A number wins over a NaN, but in IEEE mode not over a signaling one.
template <bool kIsMax, typename T>
T ExtremeNumber(T a, T b, IeeeMode ieee) {
  if (!std::isunordered(a, b)) return Extreme<kIsMax>(a, b);
  if (ieee.is_on && (IsSignalingNan(a) || IsSignalingNan(b))) return Quieted(IsSignalingNan(a) ? a : b);
  return !std::isnan(a) ? a : !std::isnan(b) ? b : Quieted(a);
}

// A NaN wins over a number.
template <bool kIsMax, typename T>
T ExtremeOrNan(T a, T b) {
  if (!std::isunordered(a, b)) return Extreme<kIsMax>(a, b);
  return Quieted(IsSignalingNan(a) || (std::isnan(a) && !IsSignalingNan(b)) ? a : b);
}

float MedianOf(float a, float b, float c, IeeeMode ieee) {
  if (std::isunordered(a, b) || std::isnan(c)) return ExtremeNumber<false>(ExtremeNumber<false>(a, b, ieee), c, ieee);
  const float greatest = Extreme<true>(Extreme<true>(a, b), c);
  return greatest == a ? Extreme<true>(b, c) : greatest == b ? Extreme<true>(a, c) : Extreme<true>(a, b);
}

float FlushedProduct(float a, float b) {
  const float product = a * b;
  return std::abs(product) < FLT_MIN ? std::copysign(0.0F, product) : product;
}

// By the rule of DirectX 9, 0 times anything is 0.
float LegacyProduct(float a, float b) { return a == 0 || b == 0 ? 0 : a * b; }

// Rounds to the 11 bits of an f16 and flushes, as v_mad_f16 does between its two steps.
float HalfProduct(float a, float b) {
  const float product = a * b;
  if (!std::isfinite(product)) return product;
  // Adding this pushes all the other bits off the end, in the host's rounding mode.
  const double large = std::copysign(PowerOfTwo(ExponentFieldOf(product) - 127 + 42), product);
  const auto rounded = static_cast<float>(product + large - large);
  const float magnitude = std::abs(rounded);
  return std::copysign(magnitude < 0x1p-14F ? 0 : magnitude > 65504 ? HUGE_VALF : magnitude, product);
}

// For the type that a row has, and if that is float, for the two 16-bit types too.
void AddForFloatTypes(RowTable& table, std::string_view names, const AluRow& row) {
  if (row.computed == AluType::kF64) return table.Add(names, row, "F64");
  table.Add(names, row, "F32");
  table.Add(names, row.On(AluType::kF16), "F16");
  table.Add(names, row.On(AluType::kBf16), "BF16");
}

// A float has over twice the bits of the 16-bit types, so rounding a sum or a product twice does no harm.
template <typename T>
void AddPairs(RowTable& table) {
  const auto add = [&](std::string_view names, const AluRow& row) { AddForFloatTypes(table, names, row); };
  const auto select = [&](std::string_view names, const AluRow& row) { add(names, row.With({RowTrait::kSelects})); };
  add("V_ADD_#", RowOf([](T a, T b) { return a + b; }));
  add("V_SUB_#", RowOf([](T a, T b) { return a - b; }));
  add("V_SUBREV_#", RowOf([](T a, T b) { return b - a; }));
  add("V_MUL_#", RowOf([](T a, T b) { return a * b; }));
  select("V_MIN_# V_MIN_NUM_#", RowOf([](T a, T b, IeeeMode ieee) { return ExtremeNumber<false>(a, b, ieee); }));
  select("V_MAX_# V_MAX_NUM_#", RowOf([](T a, T b, IeeeMode ieee) { return ExtremeNumber<true>(a, b, ieee); }));
  select("V_MINIMUM_#", RowOf([](T a, T b) { return ExtremeOrNan<false>(a, b); }));
  select("V_MAXIMUM_#", RowOf([](T a, T b) { return ExtremeOrNan<true>(a, b); }));
}

// One choice between the first two sources, and another between that and the third.
template <bool kFirstIsMax, bool kSecondIsMax>
void AddTwoChoices(RowTable& table, std::string_view number_names, std::string_view nan_names) {
  const AluRow of_numbers = RowOf([](float a, float b, float c, IeeeMode ieee) {
    return ExtremeNumber<kSecondIsMax>(ExtremeNumber<kFirstIsMax>(a, b, ieee), c, ieee);
  });
  AddForFloatTypes(table, number_names, of_numbers.With({RowTrait::kSelects}));
  AddForFloatTypes(table, nan_names, RowOf([](float a, float b, float c) {
                     return ExtremeOrNan<kSecondIsMax>(ExtremeOrNan<kFirstIsMax>(a, b), c);
                   }));
}

void AddMultiplyAdds(RowTable& table) {
  using enum RowTrait;
  using enum AluType;
  const auto add = [&](std::string_view names, std::string_view accumulating, const AluRow& row,
                       std::string_view type) {
    table.Add(names, row, type);
    table.Add(accumulating, row.With({kAccumulates}), type);
  };
  const AluRow single = FusedRow(FuseSingles, kF32).With({kWorksInPlace});
  const AluRow to_odd = RowOf([](float a, float b, float c) { return FusedToOdd(a, b, c); });
  constexpr std::string_view kFused = "V_FMA_# V_FMAAK_# V_FMAMK_#";
  add(kFused, "V_FMAC_#", single, "F32");
  add(kFused, "V_FMAC_#", FusedRow(FuseDoubles, kF64), "F64");
  add(kFused, "V_FMAC_#", to_odd.On(kF16), "F16");
  table.Add("V_FMA_LEGACY_F16", to_odd.On(kF16));
  table.Add("V_FMA_BF16", to_odd.On(kBf16));
  add("V_FMA_LEGACY_# V_FMA_DX9_ZERO_#", "V_FMAC_LEGACY_# V_FMAC_DX9_ZERO_#",
      RowOf([](float a, float b, float c) { return a == 0 || b == 0 ? c : std::fma(a, b, c); }), "F32");

  const AluRow unfused = RowOf([](float a, float b, float c) { return FlushedProduct(a, b) + c; });
  add("V_MAD_# V_MADAK_# V_MADMK_#", "V_MAC_#", unfused.With({kFlushes}), "F32");
  add("V_MAD_# V_MADAK_# V_MADMK_# V_MAD_LEGACY_#", "V_MAC_#",
      RowOf([](float a, float b, float c) { return HalfProduct(a, b) + c; }).On(kF16).With({kFlushes}), "F16");
  add("V_MAD_LEGACY_#", "V_MAC_LEGACY_#", RowOf([](float a, float b, float c) {
                                            return (a == 0 || b == 0 ? 0 : FlushedProduct(a, b)) + c;
                                          }).With({kFlushes}),
      "F32");

  const auto add_mixed = [&](const std::string& name, const AluRow& wide, const AluRow& narrow, AluType type) {
    const std::string_view suffix = type == kF16 ? "F16" : "BF16";
    table.Add(name + (type == kF16 ? "_F32" : "_F32_BF16"), wide.Reading(type).With({kMixed}));
    table.Add(name + "LO_#", narrow.On(type).With({kMixed}), suffix);
    table.Add(name + "HI_#", narrow.On(type).With({kMixed, kToHighHalf}), suffix);
  };
  add_mixed("V_FMA_MIX", single, to_odd, kF16);
  add_mixed("V_FMA_MIX", single, to_odd, kBf16);
  add_mixed("V_MAD_MIX", unfused, unfused, kF16);
}

}  // namespace

void AddFloatRows(RowTable& table) {
  AddPairs<float>(table);
  AddPairs<double>(table);
  AddMultiplyAdds(table);
  AddTwoChoices<false, false>(table, "V_MIN3_# V_MIN3_NUM_#", "V_MINIMUM3_#");
  AddTwoChoices<true, true>(table, "V_MAX3_# V_MAX3_NUM_#", "V_MAXIMUM3_#");
  AddTwoChoices<false, true>(table, "V_MINMAX_# V_MINMAX_NUM_#", "V_MINIMUMMAXIMUM_#");
  AddTwoChoices<true, false>(table, "V_MAXMIN_# V_MAXMIN_NUM_#", "V_MAXIMUMMINIMUM_#");
  const AluRow median = RowOf([](float a, float b, float c, IeeeMode ieee) { return MedianOf(a, b, c, ieee); });
  AddForFloatTypes(table, "V_MED3_# V_MED3_NUM_#", median.With({RowTrait::kSelects}));
  table.Add("V_MUL_LEGACY_F32 V_MUL_DX9_ZERO_F32", RowOf([](float a, float b) { return LegacyProduct(a, b); }));
  table.Add("V_MULLIT_F32",
            RowOf([](float a, float b, float c) { return b > -FLT_MAX && c > 0 ? LegacyProduct(a, b) : -FLT_MAX; }));
}

}  // namespace wavecnt::inline emulator
