// How the results of matrix instructions differ between families.
#pragma once

#include <cstdint>

#include "models/target.h"

namespace wavecnt::inline models {

// How a matrix is spread over the registers of a wave.
enum class MatrixLayout : uint8_t {
  kMfma,
  kCopiedWmma,  // Each 16 lanes hold a whole copy of A and of B.
  kSharedWmma,  // The groups of 16 lanes share K between them.
  kDeepWmma,    // Likewise, with K up to 128, and in turns.
};

struct MatrixCore {
  explicit MatrixCore(const Target& target)
      : layout(target.family() >= Family::kGfx125  ? MatrixLayout::kDeepWmma
               : target.family() == Family::kGfx12 ? MatrixLayout::kSharedWmma
               : target.family() == Family::kGfx11 ? MatrixLayout::kCopiedWmma
                                                   : MatrixLayout::kMfma),
        has_fnuz_floats(target.family() == Family::kGfx942),
        flushes_denormals(target.family() == Family::kGfx90a),
        has_few_lane_patterns(target.family() >= Family::kGfx942) {}

  MatrixLayout layout;
  bool has_fnuz_floats;
  bool flushes_denormals;  // In A, B, C and D: always with 16-bit factors, and as MODE says with 32-bit ones.
  // blgp moves lanes only where there are several blocks or f32 factors. With doubles its bits negate A, B and C.
  bool has_few_lane_patterns;
};

}  // namespace wavecnt::inline models
