// What rows on floats have in common.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace wavecnt::inline emulator {

template <typename T>
using BitsOfFloat = std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>;

template <typename T>
inline constexpr int kFractionBitsOf = std::numeric_limits<T>::digits - 1;
template <typename T>
inline constexpr BitsOfFloat<T> kQuietBitOf = BitsOfFloat<T>{1} << (kFractionBitsOf<T> - 1);

template <typename T>
T Quieted(T nan) {
  return std::bit_cast<T>(std::bit_cast<BitsOfFloat<T>>(nan) | kQuietBitOf<T>);
}

template <typename T>
bool IsSignalingNan(T value) {
  return std::isnan(value) && (std::bit_cast<BitsOfFloat<T>>(value) & kQuietBitOf<T>) == 0;
}

// What the hardware gives for an operation that has no result.
template <typename T>
T InvalidResult() {
  return -std::numeric_limits<T>::quiet_NaN();
}

template <typename T>
int ExponentFieldOf(T value) {
  return static_cast<int>(std::bit_cast<BitsOfFloat<T>>(std::abs(value)) >> kFractionBitsOf<T>);
}

inline double PowerOfTwo(int exponent) { return std::bit_cast<double>(static_cast<uint64_t>(exponent + 1023) << 52); }

// a * b + c. If that is not exact its last bit is 1, so that rounding it to a narrower type is as good as rounding
// once.
inline double FusedToOdd(float a, float b, float c) {
  const double product = double{a} * b;
  const double sum = product + c;
  const double from_c = sum - product;
  const double error = (product - (sum - from_c)) + (c - from_c);
  const auto bits = std::bit_cast<uint64_t>(sum);
  if (!std::isfinite(sum) || error == 0 || bits % 2 == 1) return sum;
  return std::bit_cast<double>((error > 0) == (sum > 0) ? bits + 1 : bits - 1);
}

}  // namespace wavecnt::inline emulator
