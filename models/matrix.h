// How long a matrix instruction occupies its pipe, from its shape.
#pragma once

#include <cstdint>

#include "models/target.h"

namespace wavecnt::inline models {

enum class MatrixInput : uint8_t { kF64, kF32, kXf32, kHalf, kFloat8, kInt8, kInt4, kMixedSmall, kFloat4 };

struct MatrixShape {
  int m = 0;
  int k = 0;
  MatrixInput input = MatrixInput::kHalf;
  bool sparse = false;
};

// In passes of four cycles. For f8f6f4 instructions `input` is the widest format that their fields select:
// kFloat8, kMixedSmall for six bits, or kFloat4.
int MfmaPasses(Family family, const MatrixShape& shape);
int WmmaPasses(const Target& target, const MatrixShape& shape);

// Whether it runs on the matrix core proper, not on the 32-bit or 64-bit float pipe.
bool RunsOnXdl(Family family, const MatrixShape& shape);

}  // namespace wavecnt::inline models
