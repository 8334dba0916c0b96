// What a math library is made of: rounding to whole numbers, exponents, transcendentals and the steps of a division.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "emulator/alu/row.h"
#include "emulator/alu/rows/float_math.h"

namespace wavecnt::inline emulator {
namespace {

template <typename T>
void AddOfType(RowTable& table, std::string_view names, const AluRow& row) {
  table.Add(names, row, sizeof(T) == 4 ? "F32" : "F64");
  if (sizeof(T) == 4) table.Add(names, row.On(AluType::kF16), "F16");
}

// It stays below 1, by the last place of a type with so many digits.
template <int kDigits, typename T>
T FractionOf(T value) {
  return std::min(value - std::floor(value), static_cast<T>(1 - PowerOfTwo(-kDigits)));
}

template <typename T>
T MantissaOf(T value) {
  int exponent = 0;
  return std::frexp(value, &exponent);
}

template <typename T>
int32_t ExponentOf(T value) {
  return std::isfinite(value) && value != 0 ? std::ilogb(value) + 1 : 0;
}

// Exact, and far enough out of a float's range where the power is.
double TimesPowerOfTwo(float value, int32_t exponent) { return value * PowerOfTwo(std::clamp(exponent, -400, 400)); }

// The argument is in turns. Reducing it first makes the zeros exact.
float SineOfTurns(float turns) {
  const double part = turns - std::nearbyint(turns);
  const double folded = std::abs(part) > 0.25 ? std::copysign(0.5, part) - part : part;
  return turns == 0 ? turns : static_cast<float>(std::sin(2 * std::numbers::pi * folded));
}

float CosineOfTurns(float turns) {
  const double part = std::abs(turns - std::nearbyint(turns));
  return static_cast<float>(std::sin(2 * std::numbers::pi * (0.25 - part)));
}

// The first 1201 bits of 2 / pi.
constexpr std::array<uint64_t, 19> kTwoOverPi = {
    0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561, 0xb7246e3a424dd2e0,
    0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484, 0xe99c7026b45f7e41, 0x3991d639835339f4,
    0x9c845f8bbdf9283b, 0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d,
    0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b0000};

// 53 bits of 2 / pi, after those whose product with `value` is a whole number of turns.
double SegmentOfTwoOverPi(double value, uint32_t segment) {
  const int exponent = ExponentFieldOf(value);
  const int skipped = 53 * static_cast<int>(segment & 31) + std::max(exponent - 1077, 0);
  const auto word = [&](size_t later) {
    const size_t index = static_cast<size_t>(skipped / 64) + later;
    return index < kTwoOverPi.size() ? kTwoOverPi[index] : 0;
  };
  const uint64_t bits = word(0) << skipped % 64 | word(1) >> 1 >> (63 - skipped % 64);
  return std::ldexp(static_cast<double>(bits >> 11), -53 - skipped + (exponent >= 1968 ? 128 : 0));
}

// A division scales its operands by this power of two, to keep its steps clear of denormals and of overflow.
template <typename T>
constexpr int kDivisionScale = sizeof(T) == 4 ? 64 : 128;

// `value` is one of the other two. The flag says that only one of them is scaled, which v_div_fmas must make up for.
// The manuals' pseudocode does not give correct quotients. These limits are those of AMD's rocjitsu, from hardware.
template <typename T>
Flagged<T> ScaleForDivision(T value, T denominator, T numerator) {
  constexpr int kFarApart = sizeof(T) == 4 ? 96 : 768;
  const int below = ExponentFieldOf(denominator);
  const int above = ExponentFieldOf(numerator);
  const bool quotient_is_huge = above - below >= kFarApart;
  const bool quotient_is_tiny = below - above >= kFarApart;
  const bool reciprocal_is_tiny = below >= 2 * std::numeric_limits<T>::max_exponent - 3;
  const bool is_denominator = value == denominator;
  int direction = 0;
  if (quotient_is_huge) {
    direction = is_denominator ? 1 : 0;
  } else if (reciprocal_is_tiny) {
    direction = is_denominator || !quotient_is_tiny ? -1 : 0;
  } else if (quotient_is_tiny) {
    direction = is_denominator ? 0 : 1;
  } else if (below == 0 || above <= std::numeric_limits<T>::digits) {
    direction = 1;
  }
  const T scaled = value * static_cast<T>(PowerOfTwo(direction * kDivisionScale<T>));
  return {denominator == 0 || numerator == 0 ? InvalidResult<T>() : scaled, quotient_is_huge || quotient_is_tiny};
}

// The quotient so far is `c`, and its size says which way it was scaled. The result is rounded once.
float FusedAndScaled(float a, float b, float c, bool scales) {
  const int exponent = !scales ? 0 : std::abs(c) >= 2 ? kDivisionScale<float> : -kDivisionScale<float>;
  return static_cast<float>(FusedToOdd(a, b, c) * PowerOfTwo(exponent));
}

double FusedAndScaled(double a, double b, double c, bool scales) {
  const double sum = std::fma(a, b, c);
  const double factor = PowerOfTwo(kDivisionScale<double>);
  if (!scales) return sum;
  if (std::abs(c) >= 2) return sum * factor;
  // Halfway between two denormals, what the first rounding lost must decide.
  const bool is_halfway = std::abs(sum / factor * factor - sum) == PowerOfTwo(-1075 + kDivisionScale<double>);
  const double lost = is_halfway ? std::fma(a, b, c - sum) : 0;
  return (lost == 0 ? sum : std::nextafter(sum, std::copysign(HUGE_VAL, lost))) / factor;
}

// Puts right the quotients that the steps before it cannot reach.
template <typename T>
T FixedQuotient(T quotient, T denominator, T numerator) {
  using Limits = std::numeric_limits<T>;
  if (std::isunordered(numerator, denominator)) return Quieted(std::isnan(numerator) ? numerator : denominator);
  if ((numerator == 0 && denominator == 0) || (std::isinf(numerator) && std::isinf(denominator)))
    return InvalidResult<T>();
  const T sign = std::signbit(numerator) == std::signbit(denominator) ? 1 : -1;
  if (denominator == 0 || std::isinf(numerator)) return sign * Limits::infinity();
  if (numerator == 0 || std::isinf(denominator)) return sign * 0;
  const bool underflows =
      ExponentFieldOf(numerator) - ExponentFieldOf(denominator) < Limits::min_exponent - Limits::digits - 1;
  if (!underflows && std::isfinite(quotient)) return std::copysign(quotient, sign);
  // What is left of an underflow or an overflow depends on the rounding mode.
  return std::ldexp(std::copysign(numerator, sign), (underflows ? -4 : 4) * Limits::max_exponent);
}

template <typename T>
void AddExactFunctions(RowTable& table) {
  using enum RowTrait;
  const auto add = [&](std::string_view names, const AluRow& row) { AddOfType<T>(table, names, row); };
  add("V_FLOOR_#", RowOf([](T a) { return std::floor(a); }).With({kRoundsToNearest}));
  add("V_CEIL_#", RowOf([](T a) { return std::ceil(a); }).With({kRoundsToNearest}));
  add("V_TRUNC_#", RowOf([](T a) { return std::trunc(a); }).With({kRoundsToNearest}));
  add("V_RNDNE_#", RowOf([](T a) { return std::nearbyint(a); }).With({kRoundsToNearest}));
  add("V_FRACT_#", RowOf([](T a) { return FractionOf<std::numeric_limits<T>::digits>(a); }));
  add("V_FREXP_MANT_#", RowOf([](T a) { return MantissaOf(a); }));
  add("V_FREXP_EXP_I32_#", RowOf([](T a) { return ExponentOf(a); }).With({kIgnoresClamp}));
  add("V_DIV_SCALE_#", RowOf([](T a, T b, T c) { return ScaleForDivision(a, b, c); }));
  add("V_DIV_FMAS_#",
      RowOf([](T a, T b, T c, bool vcc) { return FusedAndScaled(a, b, c, vcc); }).With({kKeepsDenormalSources}));
  add("V_DIV_FIXUP_# V_DIV_FIXUP_LEGACY_#", RowOf([](T a, T b, T c) { return FixedQuotient(a, b, c); }));
}

void AddTranscendentals(RowTable& table) {
  const auto add = [&](std::string_view names, const AluRow& plain, bool single_flushes) {
    const AluRow row = plain.With({RowTrait::kTranscendental});
    table.Add(names, single_flushes ? row.With({RowTrait::kFlushes}) : row, "F32");
    table.Add(names, row.On(AluType::kF16), "F16");
    table.Add(names, row.On(AluType::kBf16), "BF16");
  };
  add("V_RCP_# V_RCP_IFLAG_#", RowOf([](float a) { return 1 / a; }), true);
  add("V_SQRT_#", RowOf([](float a) { return std::sqrt(a); }), true);
  add("V_RSQ_#", RowOf([](float a) { return static_cast<float>(1 / std::sqrt(double{a})); }), true);
  add("V_EXP_# V_EXP_LEGACY_#", RowOf([](float a) { return std::exp2(a); }), true);
  add("V_LOG_# V_LOG_LEGACY_#", RowOf([](float a) { return a < 0 ? InvalidResult<float>() : std::log2(a); }), true);
  add("V_SIN_#", RowOf([](float a) { return SineOfTurns(a); }), false);
  add("V_COS_#", RowOf([](float a) { return CosineOfTurns(a); }), false);
  add("V_TANH_#", RowOf([](float a) { return std::tanh(a); }), false);
  table.Add("V_RCP_F64", RowOf([](double a) { return 1 / a; }).With({RowTrait::kTranscendental}));
  table.Add("V_SQRT_F64", RowOf([](double a) { return std::sqrt(a); }).With({RowTrait::kTranscendental}));
  table.Add("V_RSQ_F64", RowOf([](double a) { return 1 / std::sqrt(a); }).With({RowTrait::kTranscendental}));
}

// The face of a cube map that a direction meets, the two coordinates on it, and twice the distance to it.
std::array<float, 4> CubeFace(float x, float y, float z) {
  if (std::abs(z) >= std::abs(x) && std::abs(z) >= std::abs(y)) return {z < 0 ? 5.0F : 4.0F, z < 0 ? -x : x, -y, 2 * z};
  if (std::abs(y) >= std::abs(x)) return {y < 0 ? 3.0F : 2.0F, x, y < 0 ? -z : z, 2 * y};
  return {x < 0 ? 1.0F : 0.0F, x < 0 ? z : -z, -y, 2 * x};
}

}  // namespace

void AddMathRows(RowTable& table) {
  using enum AluType;
  AddExactFunctions<float>(table);
  AddExactFunctions<double>(table);
  AddTranscendentals(table);
  table.Add("V_FRACT_F16", RowOf([](float a) { return FractionOf<11>(a); }).On(kF16));
  table.Add(
      "V_FREXP_EXP_I16_F16",
      RowOf([](float a) { return static_cast<int16_t>(ExponentOf(a)); }).On(kF16).With({RowTrait::kIgnoresClamp}));
  table.Add("V_LDEXP_F16", RowOf([](float a, int16_t b) { return TimesPowerOfTwo(a, b); }).On(kF16));
  table.Add("V_LDEXP_F32", RowOf([](float a, int32_t b) { return static_cast<float>(TimesPowerOfTwo(a, b)); }));
  table.Add("V_LDEXP_F64", RowOf([](double a, int32_t b) { return std::ldexp(a, b); }));
  table.Add("V_TRIG_PREOP_F64",
            RowOf([](double a, uint32_t b) { return SegmentOfTwoOverPi(a, b); }).With({RowTrait::kRoundsTowardZero}));
  const AluRow cube = RowOf([](float x, float y, float z, RowSetting part) { return CubeFace(x, y, z)[part.bits]; });
  table.Add("V_CUBEID_F32", cube.Setting(0));
  table.Add("V_CUBESC_F32", cube.Setting(1));
  table.Add("V_CUBETC_F32", cube.Setting(2));
  table.Add("V_CUBEMA_F32", cube.Setting(3));
}

}  // namespace wavecnt::inline emulator
