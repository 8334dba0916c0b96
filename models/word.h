// The few 32-bit operations that every instruction's arithmetic is written in.
//
//   v_lshl_add_u32 v1, v0, 2, s4        (a << b) + c
//
// On numbers that expression just computes. The lanes hand it words of their own, which stand for a value in each lane
// or for one that is only partly known, and so need a rule for each primitive and not for each instruction.
#pragma once

#include <cstdint>

namespace wavecnt {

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

class Algebra;

// A number, or else whatever its algebra means by `bits`.
struct Word {
  Word(uint32_t number = 0) : bits(number) {}  // NOLINT(google-explicit-constructor): formulas are full of numbers.
  Word(Algebra* owner, uint32_t id) : algebra(owner), bits(id) {}

  bool is_number() const { return algebra == nullptr; }
  // Whether they are the same word. Equal compares their values.
  bool operator==(const Word&) const = default;

  Algebra* algebra = nullptr;
  uint32_t bits = 0;
};

class Algebra {
 public:
  // At least one of the words is its own.
  virtual Word Apply(Primitive primitive, Word a, Word b, Word c) = 0;

 protected:
  ~Algebra() = default;
};

inline Word Apply(Primitive primitive, Word a, Word b = {}, Word c = {}) {
  Algebra* algebra = !a.is_number() ? a.algebra : !b.is_number() ? b.algebra : c.algebra;
  return algebra == nullptr ? Compute(primitive, a.bits, b.bits, c.bits) : algebra->Apply(primitive, a, b, c);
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

}  // namespace wavecnt
