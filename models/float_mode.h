// The fields of the MODE register that steer floating-point arithmetic.
#pragma once

#include <cstdint>

#include "models/target.h"

namespace wavecnt::inline models {

// By the numbers that MODE gives them.
enum class Rounding : uint8_t { kNearestEven, kUp, kDown, kTowardZero };

// One pair of fields is for 32-bit floats, and the other for 16-bit and 64-bit ones.
struct FloatMode {
  static constexpr uint32_t kDx10Clamp = 1U << 8;  // Clamping makes 0 of a NaN.
  static constexpr uint32_t kIeee = 1U << 9;
  static constexpr uint32_t kSaturatesF16 = 1U << 23;  // FP16_OVFL: an overflow gives the largest number.

  FloatMode(uint32_t mode, bool is_single)
      : rounding(static_cast<Rounding>(mode >> (is_single ? 0 : 2) & 3)),
        flushes_inputs((mode >> (is_single ? 4 : 6) & 1) == 0),
        flushes_results((mode >> (is_single ? 5 : 7) & 1) == 0) {}

  Rounding rounding;
  bool flushes_inputs;
  bool flushes_results;
};

// As a kernel's descriptor has them.
struct ModeSettings {
  int float_modes = 0;  // The four fields above.
  bool dx10_clamp = true;
  bool ieee = true;
  bool saturates_f16 = false;
};

// gfx12 has dropped the bits for clamping and IEEE mode.
inline uint32_t StartingMode(const Target& target, const ModeSettings& settings) {
  const bool has_bits = target.family() < Family::kGfx12;
  return (static_cast<uint32_t>(settings.float_modes) & 255) |
         (has_bits && settings.dx10_clamp ? FloatMode::kDx10Clamp : 0) |
         (has_bits && settings.ieee ? FloatMode::kIeee : 0) | (settings.saturates_f16 ? FloatMode::kSaturatesF16 : 0);
}

}  // namespace wavecnt::inline models
