// Rounding to nearest from a float to the two 16-bit types, in a form that vectorises. Narrow gives the same codes, and
// takes over where MODE asks for anything else.
#pragma once

#include <bit>
#include <cstdint>

namespace wavecnt::inline emulator {

inline uint32_t NearestBf16(uint32_t bits) {
  const bool is_nan = (bits & 0x7fffffff) > 0x7f800000;
  return (is_nan ? bits | 0x400000 : bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

inline uint32_t NearestF16(uint32_t bits) {
  const uint32_t magnitude = bits & 0x7fffffff;
  const uint32_t normal = (magnitude - ((127 - 15) << 23) + 0xfff + (bits >> 13 & 1)) >> 13;
  // The last place of 0.5 is that of a denormal.
  const uint32_t denormal = std::bit_cast<uint32_t>(std::bit_cast<float>(magnitude) + 0.5F) & 0x7ff;
  const uint32_t not_finite = magnitude > 0x7f800000 ? 0x7e00 | (bits >> 13 & 0x1ff) : 0x7c00;
  const uint32_t is_denormal = magnitude < 0x38800000 ? UINT32_MAX : 0;
  const uint32_t finite = (denormal & is_denormal) | (normal & ~is_denormal);
  return (bits >> 16 & 0x8000) | (magnitude < 0x47800000 ? finite : not_finite);
}

// A float that rounds to the same f16 as the double does: its last bit is set if any is cut off.
inline uint32_t SingleToOdd(uint32_t low, uint32_t high) {
  constexpr uint32_t kCutOff = (1U << 29) - 1;
  const uint32_t kept = (low | ((low & kCutOff) + kCutOff)) & ~kCutOff;
  return std::bit_cast<uint32_t>(static_cast<float>(std::bit_cast<double>(uint64_t{high} << 32 | kept)));
}

}  // namespace wavecnt::inline emulator
