// The types of the values that ALU instructions read and write.
#pragma once

#include <cstdint>
#include <type_traits>

namespace wavecnt::inline emulator {

enum class AluType : uint8_t {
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

constexpr int BitsIn(AluType type) { return type >= AluType::kU64 ? 64 : type >= AluType::kWord ? 32 : 16; }
constexpr bool IsHalfFloat(AluType type) { return type == AluType::kF16 || type == AluType::kBf16; }
constexpr bool IsFloatType(AluType type) { return IsHalfFloat(type) || type == AluType::kF32 || type == AluType::kF64; }

// A result with a carry, or with SCC.
template <typename T>
struct Flagged {
  T value;
  bool flag;
};

template <typename T>
inline constexpr AluType kTypeOf = std::is_class_v<T>           ? AluType::kImplied
                                   : std::is_same_v<T, bool>    ? AluType::kBit
                                   : std::is_same_v<T, float>   ? AluType::kF32
                                   : std::is_same_v<T, double>  ? AluType::kF64
                                   : std::is_same_v<T, int64_t> ? AluType::kI64
                                   : sizeof(T) == 8             ? AluType::kU64
                                   : sizeof(T) == 4             ? AluType::kWord
                                                                : AluType::kShort;

// A function that returns a bool has a flag and no value.
template <typename T>
inline constexpr AluType kResultTypeOf = std::is_same_v<T, bool> ? AluType::kNone : kTypeOf<T>;
template <typename T>
inline constexpr AluType kResultTypeOf<Flagged<T>> = kTypeOf<T>;

template <typename T>
inline constexpr bool kHasFlag = std::is_same_v<T, bool>;
template <typename T>
inline constexpr bool kHasFlag<Flagged<T>> = true;

}  // namespace wavecnt::inline emulator
