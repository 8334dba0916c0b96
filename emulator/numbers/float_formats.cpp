// Values come from LLVM's APFloat. Rounding is done here, since APFloat takes a hundred times as long and has no
// stochastic mode; tests/float_formats_test.cpp holds the two together.
#include "emulator/numbers/float_formats.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <mutex>
#include <vector>

#include "llvm/ADT/APFloat.h"

namespace wavecnt::inline emulator {
namespace {

constexpr uint32_t kNoCode = 0;

struct FloatEncoding {
  llvm::APFloat::Semantics semantics;
  int width;
  int fraction_bits;
  int least_exponent;  // Of a normal number.
  uint32_t largest;
  uint32_t infinity;
  uint32_t nan;

  uint32_t sign() const { return 1U << (width - 1); }
  bool has_negative_zero() const { return nan != sign(); }
};

// In the order of FloatFormat.
constexpr std::array<FloatEncoding, 10> kFloatEncodings = {{
    {llvm::APFloat::S_IEEEhalf, 16, 10, -14, 0x7bff, 0x7c00, 0x7e00},
    {llvm::APFloat::S_BFloat, 16, 7, -126, 0x7f7f, 0x7f80, 0x7fc0},
    {llvm::APFloat::S_Float8E4M3FN, 8, 3, -6, 0x7e, kNoCode, 0x7f},
    {llvm::APFloat::S_Float8E5M2, 8, 2, -14, 0x7b, 0x7c, 0x7e},
    {llvm::APFloat::S_Float8E4M3FNUZ, 8, 3, -7, 0x7f, kNoCode, 0x80},
    {llvm::APFloat::S_Float8E5M2FNUZ, 8, 2, -15, 0x7f, kNoCode, 0x80},
    {llvm::APFloat::S_Float6E2M3FN, 6, 3, 0, 0x1f, kNoCode, kNoCode},
    {llvm::APFloat::S_Float6E3M2FN, 6, 2, -2, 0x1f, kNoCode, kNoCode},
    {llvm::APFloat::S_Float4E2M1FN, 4, 1, 0, 0x7, kNoCode, kNoCode},
    {llvm::APFloat::S_Float8E8M0FNU, 8, 0, -127, 0xfe, kNoCode, 0xff},
}};

const FloatEncoding& EncodingOf(FloatFormat format) { return kFloatEncodings[static_cast<size_t>(format)]; }

constexpr int kDoubleFractionBits = 52;
constexpr int kDoubleBias = 1023;
constexpr uint64_t kDoubleFraction = (uint64_t{1} << kDoubleFractionBits) - 1;
constexpr uint64_t kHalfOfLastPlace = uint64_t{1} << 63;

// A finite magnitude, cut to a format's precision.
struct CutMagnitude {
  uint32_t code;  // It goes on past the largest number, as if the exponent had more bits.
  uint64_t rest;  // In 2^-64 of the last place. It is 0 only if nothing was cut off.
};

CutMagnitude CutTo(double value, const FloatEncoding& encoding) {
  const auto bits = std::bit_cast<uint64_t>(value);
  const int exponent = static_cast<int>(bits >> kDoubleFractionBits & 0x7ff) - kDoubleBias;
  const uint64_t significand = (bits & kDoubleFraction) | (kDoubleFraction + 1);
  const int binade = exponent - encoding.least_exponent;
  const int shift = kDoubleFractionBits - encoding.fraction_bits - std::min(binade, 0);
  if (shift >= 64) return {0, value == 0 ? 0 : significand >> std::min(shift - 64, 63) | 1};
  // The leading one carries into the exponent's field.
  const auto code = static_cast<uint32_t>(std::max(binade, 0) << encoding.fraction_bits);
  return {code + static_cast<uint32_t>(significand >> shift), significand << (64 - shift)};
}

uint32_t SignOf(double value, const FloatEncoding& encoding) { return std::signbit(value) ? encoding.sign() : 0; }

uint32_t TooLarge(const FloatEncoding& encoding, bool saturates) {
  if (saturates || encoding.nan == kNoCode) return encoding.largest;
  return encoding.infinity != kNoCode ? encoding.infinity : encoding.nan;
}

uint32_t NarrowNonFinite(double value, const FloatEncoding& encoding, bool saturates) {
  const uint32_t sign = SignOf(value, encoding);
  if (encoding.infinity == kNoCode) return sign | TooLarge(encoding, saturates && std::isinf(value));
  if (std::isinf(value)) return sign | encoding.infinity;
  const uint64_t payload = std::bit_cast<uint64_t>(value) & kDoubleFraction;
  return sign | encoding.nan | static_cast<uint32_t>(payload >> (kDoubleFractionBits - encoding.fraction_bits));
}

uint32_t WithSign(uint32_t code, double value, const FloatEncoding& encoding, bool saturates) {
  if (code > encoding.largest) code = TooLarge(encoding, saturates);
  if (code == 0 && !encoding.has_negative_zero()) return 0;
  return SignOf(value, encoding) | code;
}

// A scale has no sign, no zero and no denormals, so its codes are one less than CutTo counts.
uint32_t NarrowScale(double value, bool rounds_up, bool saturates) {
  const FloatEncoding& encoding = EncodingOf(FloatFormat::kE8M0);
  if (std::isnan(value) || value < 0) return encoding.nan;
  const uint32_t code = std::max(CutTo(value, encoding).code + (rounds_up ? 1 : 0), 1U) - 1;
  return code > encoding.largest ? TooLarge(encoding, saturates) : code;
}

}  // namespace

int WidthOf(FloatFormat format) { return EncodingOf(format).width; }

std::span<const float> ValuesOf(FloatFormat format) {
  static std::array<std::once_flag, kFloatEncodings.size()> made;
  static std::array<std::vector<float>, kFloatEncodings.size()> tables;
  const auto index = static_cast<size_t>(format);
  std::call_once(made[index], [index] {
    const FloatEncoding& encoding = kFloatEncodings[index];
    const llvm::fltSemantics& semantics = llvm::APFloat::EnumToSemantics(encoding.semantics);
    std::vector<float>& table = tables[index];
    table.resize(size_t{1} << encoding.width);
    for (size_t code = 0; code < table.size(); ++code) {
      table[code] = llvm::APFloat(semantics, llvm::APInt(static_cast<unsigned>(encoding.width), code)).convertToFloat();
    }
    // APFloat widens a scale's NaN, which has no fraction, to infinity.
    if (encoding.fraction_bits == 0) table[encoding.nan] = std::numeric_limits<float>::quiet_NaN();
  });
  return tables[index];
}

uint32_t Narrow(double value, FloatFormat format, Rounding rounding, bool saturates) {
  const FloatEncoding& encoding = EncodingOf(format);
  const auto [code, rest] = CutTo(value, encoding);
  const bool is_nearest = rounding == Rounding::kNearestEven;
  const bool is_outward = rounding == (std::signbit(value) ? Rounding::kDown : Rounding::kUp);
  saturates = saturates || (!is_nearest && !is_outward && !std::isinf(value));
  if (format == FloatFormat::kE8M0) {
    return NarrowScale(value, is_nearest ? rest >= kHalfOfLastPlace : is_outward && rest != 0, saturates);
  }
  if (!std::isfinite(value)) return NarrowNonFinite(value, encoding, saturates);
  const bool rounds_up = is_nearest ? rest > kHalfOfLastPlace - (code & 1) : is_outward && rest != 0;
  return WithSign(code + (rounds_up ? 1 : 0), value, encoding, saturates);
}

uint32_t NarrowRandomly(double value, FloatFormat format, uint32_t random, bool saturates) {
  const FloatEncoding& encoding = EncodingOf(format);
  const auto [code, rest] = CutTo(value, encoding);
  const bool rounds_up = (rest >> 32) + random > UINT32_MAX;
  if (format == FloatFormat::kE8M0) return NarrowScale(value, rounds_up, saturates);
  if (!std::isfinite(value)) return NarrowNonFinite(value, encoding, saturates);
  return WithSign(code + (rounds_up ? 1 : 0), value, encoding, saturates);
}

}  // namespace wavecnt::inline emulator
