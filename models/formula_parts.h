// What the rows of models/semantics.cpp and models/lane_formulas.cpp share. Each works at the width and the
// signedness of its calculation.
#pragma once

#include <span>

#include "models/semantics.h"

namespace wavecnt::inline models {

namespace formula {

using In = const Sourced&;

inline bool IsWide(In s) { return s.how.width == 64; }
inline Word Count(In s, Word count) { return s.how.width == 16 ? count & 15 : count; }

inline Wide Left(In s, Wide value, Word count) {
  return IsWide(s) ? ShiftLeft(value, count) : Wide{value.low << Count(s, count)};
}
inline Wide Right(In s, Wide value, Word count) {
  return IsWide(s) ? ShiftRight(value, count, s.how.is_signed)
                   : Wide{ShiftRight(value.low, Count(s, count), s.how.is_signed)};
}
inline Word Below(In s, Wide a, Wide b) {
  return IsWide(s) ? Less(a, b, s.how.is_signed) : Less(a.low, b.low, s.how.is_signed);
}
inline Word Same(In s, Wide a, Wide b) {
  return IsWide(s) ? Select(Equal(a.high, b.high), Equal(a.low, b.low), 0) : Equal(a.low, b.low);
}
inline Wide Least(In s, Wide a, Wide b) { return Select(Below(s, a, b), a, b); }
inline Wide Most(In s, Wide a, Wide b) { return Select(Below(s, b, a), a, b); }
inline Wide Product(In s) { return IsWide(s) ? s.a * s.b : Wide{s.a.low * s.b.low}; }

// See Bitwise for the table.
inline Wide Logic(In s, uint32_t table) {
  return {Bitwise(table, s.a.low, s.b.low, s.c.low), IsWide(s) ? Bitwise(table, s.a.high, s.b.high, s.c.high) : 0};
}
inline constexpr uint32_t kA = 0xf0;
inline constexpr uint32_t kB = 0xcc;
inline constexpr uint32_t kC = 0xaa;

// A field that runs past the top ends there.
inline Wide Field(In s, Wide value, Word first, Word width) {
  const Word unused = Select(Less(width, s.how.width), s.how.width - width, 0);
  return Select(width, Right(s, Left(s, Right(s, value, first), unused), unused), Wide());
}

// The flag is whether it is not zero.
inline Outcome Tested(In s, Wide value) {
  return {value, !s.wants_flag ? 0 : IsSet(IsWide(s) ? value.low | value.high : value.low)};
}

// The flag is the carry, or the borrow.
inline Outcome Sum(In s, Wide a, Wide b, Word carry = 0) {
  if (IsWide(s)) return {a + b};
  const Word sum = a.low + b.low + carry;
  return {{sum},
          !s.wants_flag ? 0
          : carry == 0  ? Less(sum, a.low)
                        : Select(Equal(sum, a.low), carry, Less(sum, a.low))};
}
inline Outcome Difference(In s, Wide a, Wide b, Word borrow = 0) {
  if (IsWide(s)) return {a - b};
  const Word difference = a.low - b.low - borrow;
  if (!s.wants_flag) return {{difference}};
  return {{difference}, borrow == 0 ? Less(a.low, b.low) : Select(Equal(a.low, b.low), borrow, Less(a.low, b.low))};
}
inline Word SumOverflows(Word a, Word b, Word sum) { return ((sum ^ a) & (sum ^ b)) >> 31; }

}  // namespace formula

// The rows that only the lanes follow: those of vector instructions, and the rarer scalar ones.
std::span<const Formula> LaneFormulas();

}  // namespace wavecnt::inline models
