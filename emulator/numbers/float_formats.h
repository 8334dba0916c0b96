// The floating-point formats of 16 bits and fewer.
#pragma once

#include <cstdint>
#include <span>

#include "models/float_mode.h"

namespace wavecnt::inline emulator {

enum class FloatFormat : uint8_t {
  kF16,
  kBf16,
  kFp8,      // OCP E4M3: no infinity.
  kBf8,      // OCP E5M2
  kFp8Fnuz,  // gfx942's two have a bias that is one larger, no infinity, and NaN in place of -0.
  kBf8Fnuz,
  kFp6,   // E2M3
  kBf6,   // E3M2
  kFp4,   // E2M1
  kE8M0,  // A scale.
};

int WidthOf(FloatFormat format);

// The value of each encoding. Any thread may ask.
std::span<const float> ValuesOf(FloatFormat format);

// Rounds once. What is too large gives the largest number if `saturates`, or if the format has neither infinity nor
// NaN; otherwise infinity, or NaN where there is none. An infinity stays one wherever the format has it.
uint32_t Narrow(double value, FloatFormat format, Rounding rounding = Rounding::kNearestEven, bool saturates = false);

// Stochastic rounding: away from zero if `random` / 2^32, added to the part that is cut off, reaches one.
uint32_t NarrowRandomly(double value, FloatFormat format, uint32_t random, bool saturates);

}  // namespace wavecnt::inline emulator
