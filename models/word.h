// The few 32-bit operations that every instruction's arithmetic is written in.
//
//   v_lshl_add_u32 v1, v0, 2, s4        (a << b) + c
//
// On numbers that expression just computes. The lanes hand it words of their own, which stand for a value in each lane
// or for one that is only partly known, and so need a rule for each primitive and not for each instruction.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <utility>

namespace wavecnt::inline models {

enum class Primitive : uint8_t {
  kAdd,
  kSubtract,
  kMultiply,
  kMultiplyHigh,
  kAnd,
  kOr,
  kXor,
  kShiftLeft,  // The three shifts use five bits of their count.
  kShiftRight,
  kShiftSigned,
  kEqual,  // A comparison gives 0 or 1.
  kLess,
  kLessSigned,
  kSelect,  // a != 0 ? b : c
  kBlend,   // The same for each bit.
  kCountOnes,
  kLeadingZeros,
  kReverse,
  // Compilers divide integers with these.
  kFloatFromUnsigned,
  kFloatFromSigned,
  kFloatToUnsigned,
  kFloatToSigned,
  kFloatAdd,
  kFloatMultiply,
  kFloatFma,
  kReciprocal,
  kTruncate,
  kFloatLess,
  kFloatEqual,
};

uint32_t Compute(Primitive primitive, uint32_t a, uint32_t b, uint32_t c);

// The same for each lane of a wave.
using LaneNumbers = std::array<uint32_t, 64>;
LaneNumbers ComputeEach(Primitive primitive, const std::array<LaneNumbers, 3>& operands);

// A number, or else whatever the thread's algebra means by `bits`. It fits one register of the host.
struct Word {
  Word(uint32_t number = 0) : bits(number) {}  // NOLINT(google-explicit-constructor): formulas are full of numbers.
  static Word Symbol(uint32_t id) { return std::bit_cast<Word>(std::array<uint32_t, 2>{id, 1}); }

  bool is_number() const { return is_symbol == 0; }
  // Whether they are the same word. Equal compares their values.
  bool operator==(Word other) const { return std::bit_cast<uint64_t>(*this) == std::bit_cast<uint64_t>(other); }

  uint32_t bits = 0;
  uint32_t is_symbol = 0;
};

// It is its thread's algebra for as long as it lives, or until another is made.
class Algebra {
 public:
  Algebra(const Algebra&) = delete;
  Algebra& operator=(const Algebra&) = delete;

  static Algebra& OfThread() { return *of_thread_; }
  // At least one of the words is a symbol.
  virtual Word Apply(Primitive primitive, Word a, Word b, Word c) = 0;

 protected:
  Algebra() : outer_(std::exchange(of_thread_, this)) {}
  ~Algebra() { of_thread_ = outer_; }

 private:
  static inline thread_local Algebra* of_thread_ = nullptr;
  Algebra* outer_;
};

inline Word Apply(Primitive primitive, Word a, Word b = {}, Word c = {}) {
  if ((a.is_symbol | b.is_symbol | c.is_symbol) == 0) return Compute(primitive, a.bits, b.bits, c.bits);
  return Algebra::OfThread().Apply(primitive, a, b, c);
}

inline Word operator+(Word a, Word b) { return Apply(Primitive::kAdd, a, b); }
inline Word operator-(Word a, Word b) { return Apply(Primitive::kSubtract, a, b); }
inline Word operator*(Word a, Word b) { return Apply(Primitive::kMultiply, a, b); }
inline Word operator&(Word a, Word b) { return Apply(Primitive::kAnd, a, b); }
inline Word operator|(Word a, Word b) { return Apply(Primitive::kOr, a, b); }
inline Word operator^(Word a, Word b) { return Apply(Primitive::kXor, a, b); }
inline Word operator~(Word a) { return a ^ UINT32_MAX; }
inline Word operator<<(Word a, Word b) { return Apply(Primitive::kShiftLeft, a, b); }
inline Word operator>>(Word a, Word b) { return Apply(Primitive::kShiftRight, a, b); }
inline Word ShiftRight(Word a, Word b, bool is_signed) {
  return Apply(is_signed ? Primitive::kShiftSigned : Primitive::kShiftRight, a, b);
}
inline Word Equal(Word a, Word b) { return Apply(Primitive::kEqual, a, b); }
inline Word Less(Word a, Word b, bool is_signed = false) {
  return Apply(is_signed ? Primitive::kLessSigned : Primitive::kLess, a, b);
}
inline Word Select(Word condition, Word a, Word b) { return Apply(Primitive::kSelect, condition, a, b); }
inline Word IsZero(Word a) { return Select(a, 0, 1); }
inline Word IsSet(Word a) { return Select(a, 1, 0); }

// `width` bits from `first` on.
Word BitField(Word a, uint32_t first, uint32_t width, bool is_signed = false);
Word MultiplyHigh(Word a, Word b, bool is_signed);
// Bit 4a + 2b + c of `table` is the result for those bits of the three words.
Word Bitwise(uint32_t table, Word a, Word b, Word c);

// A 64-bit value.
struct Wide {
  Word low = {};
  Word high = {};
};

Wide operator+(Wide a, Wide b);
Wide operator-(Wide a, Wide b);
Wide operator*(Wide a, Wide b);
Wide ShiftLeft(Wide a, Word count);
Wide ShiftRight(Wide a, Word count, bool is_signed);
Word Less(Wide a, Wide b, bool is_signed);
inline Wide Select(Word condition, Wide a, Wide b) {
  return {Select(condition, a.low, b.low), Select(condition, a.high, b.high)};
}

}  // namespace wavecnt::inline models
