// Integer functions that scalar and vector opcodes have in common.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace wavecnt::inline emulator {

template <typename T>
inline constexpr uint32_t kBitsOf = 8 * sizeof(T);

// As much of a count as a shift of a T looks at.
template <typename T>
constexpr uint32_t ShiftCount(uint32_t count) {
  return count & (kBitsOf<T> - 1);
}

template <typename T>
constexpr T Saturated(int64_t value) {
  return static_cast<T>(std::clamp<int64_t>(value, std::numeric_limits<T>::min(), std::numeric_limits<T>::max()));
}

// With its sign if T has one.
template <typename T>
constexpr T BitFieldOf(T value, uint32_t first, uint32_t width) {
  const T shifted = value >> ShiftCount<T>(first);
  const uint32_t unused = ShiftCount<T>(kBitsOf<T> - std::min(width, kBitsOf<T>));
  return width == 0 ? 0 : static_cast<T>(static_cast<std::make_unsigned_t<T>>(shifted) << unused) >> unused;
}

template <typename T>
constexpr T FieldMask(uint32_t width, uint32_t first) {
  return ((T{1} << ShiftCount<T>(width)) - 1) << ShiftCount<T>(first);
}

template <typename T>
constexpr T ReversedBits(T value) {
  T mask = std::numeric_limits<T>::max();
  for (uint32_t step = kBitsOf<T> / 2; step > 0; step /= 2) {
    mask ^= mask << step;
    value = (value >> step & mask) | (value & mask) << step;
  }
  return value;
}

// These three give -1 if there is no bit to find.
template <typename T>
constexpr int32_t ZerosBelow(T value) {
  return value == 0 ? -1 : std::countr_zero(value);
}

template <typename T>
constexpr int32_t ZerosAbove(T value) {
  return value == 0 ? -1 : std::countl_zero(value);
}

template <typename T>
constexpr int32_t SignBitsAbove(T value) {
  return ZerosAbove(static_cast<std::make_unsigned_t<T>>(value < 0 ? ~value : value));
}

// The shift register of v_prng_b32.
constexpr uint32_t NextRandomWord(uint32_t word) { return word << 1 ^ (word >> 31 != 0 ? 197 : 0); }

}  // namespace wavecnt::inline emulator
