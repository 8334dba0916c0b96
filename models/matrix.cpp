#include "models/matrix.h"

namespace wavecnt::inline models {

using enum MatrixInput;

int MfmaPasses(Family family, const MatrixShape& shape) {
  if (shape.input == kF64) {
    if (shape.m == 4) return 4;
    return family == Family::kGfx950 ? 16 : 8;
  }
  if (shape.m == 4) return 2;
  const int slow = shape.m == 16 ? 8 : 16;
  if (family < Family::kGfx942) return slow;
  const bool selects_formats = !shape.sparse && shape.m * shape.k == 2048;
  if (selects_formats) return shape.input == kFloat8 ? slow : slow / 2;
  return shape.k <= 4 && shape.input != kXf32 ? slow : slow / 2;
}

int WmmaPasses(const Target& target, const MatrixShape& shape) {
  const Family family = target.family();
  if (family == Family::kGfx11) return shape.input == kInt4 ? 4 : 8;
  if (family == Family::kGfx12) return shape.input == kHalf ? 4 : 2;
  const bool is_slow = target.Has(Quirk::kSlowWmma);
  if (shape.input == kInt8 || shape.input == kF32) return is_slow ? 8 : 4;
  const bool short_form = (shape.input == kFloat8 && shape.k == 64) || (shape.input == kFloat4 && shape.m == 16);
  if (is_slow) return short_form || shape.sparse || shape.input == kHalf ? 4 : 8;
  return short_form ? 1 : 2;
}

bool RunsOnXdl(Family family, const MatrixShape& shape) {
  if (shape.input == kF64) return false;
  return shape.input != kF32 || family < Family::kGfx942;
}

}  // namespace wavecnt::inline models
