// A 32-bit value of which each bit is known or not.
#pragma once

#include <cstdint>

#include "models/word.h"

namespace wavecnt::inline analysis {

inline constexpr uint32_t kSignBit = 1U << 31;

struct KnownBits {
  static constexpr KnownBits Of(uint32_t number) { return {UINT32_MAX, number}; }

  bool is_exact() const { return known == UINT32_MAX; }
  uint32_t least() const { return value; }
  uint32_t most() const { return value | ~known; }
  // Whether every value that `other` can have is one that this can have.
  bool Covers(KnownBits other) const { return (known & ~other.known) == 0 && (other.value & known) == value; }
  bool operator==(const KnownBits&) const = default;

  uint32_t known = 0;
  uint32_t value = 0;  // 0 where it is not known.
};

// What is known of a value that is one or the other.
inline KnownBits Either(KnownBits a, KnownBits b) {
  const uint32_t known = a.known & b.known & ~(a.value ^ b.value);
  return {known, a.value & known};
}

KnownBits Propagate(Primitive primitive, KnownBits a, KnownBits b, KnownBits c);

}  // namespace wavecnt::inline analysis
