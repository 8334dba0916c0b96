// The types of the values that ALU instructions read and write.
#pragma once

#include <cstdint>
#include <type_traits>

namespace wavecnt::inline emulator {

enum class ValueType : uint8_t {
  kNone,
  kImplied,  // It comes from no operand.
  kBit,      // The lane's bit of a mask, or SCC.
  kShort,
  kF16,
  kBf16,
  kWord,
  kF32,
  kU64,
  kI64,  // It differs from kU64 in how a literal is widened.
  kF64,
};

constexpr int BitsIn(ValueType type) { return type >= ValueType::kU64 ? 64 : type >= ValueType::kWord ? 32 : 16; }
constexpr bool IsHalfFloat(ValueType type) { return type == ValueType::kF16 || type == ValueType::kBf16; }
constexpr bool IsFloatType(ValueType type) {
  return IsHalfFloat(type) || type == ValueType::kF32 || type == ValueType::kF64;
}

// A result with a carry, or with SCC.
template <typename T>
struct Flagged {
  T value;
  bool flag;
};

template <typename T>
inline constexpr ValueType kTypeOf = std::is_class_v<T>           ? ValueType::kImplied
                                     : std::is_same_v<T, bool>    ? ValueType::kBit
                                     : std::is_same_v<T, float>   ? ValueType::kF32
                                     : std::is_same_v<T, double>  ? ValueType::kF64
                                     : std::is_same_v<T, int64_t> ? ValueType::kI64
                                     : sizeof(T) == 8             ? ValueType::kU64
                                     : sizeof(T) == 4             ? ValueType::kWord
                                                                  : ValueType::kShort;

// A function that returns a bool has a flag and no value.
template <typename T>
inline constexpr ValueType kResultTypeOf = std::is_same_v<T, bool> ? ValueType::kNone : kTypeOf<T>;
template <typename T>
inline constexpr ValueType kResultTypeOf<Flagged<T>> = kTypeOf<T>;

template <typename T>
inline constexpr bool kHasFlag = std::is_same_v<T, bool>;
template <typename T>
inline constexpr bool kHasFlag<Flagged<T>> = true;

}  // namespace wavecnt::inline emulator
