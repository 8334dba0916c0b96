// The inner loops of a matrix product. Each adds A * B to `sums`, and gives the same bytes on every host.
#pragma once

#include <cstddef>
#include <cstdint>

#include "emulator/matrix/layouts.h"

namespace wavecnt::inline emulator {

// For dense strips of the widest kind, and factors whose products a float holds exactly. It takes the terms from
// `first_k` up to `end_k`, and adds them to one another before it adds them to the sum. `b` and `sums` must be aligned
// to 64 bytes.
void MultiplyNarrow(const ProductLayout& layout, size_t first_k, size_t end_k, const float* a, const float* b,
                    float* sums);

// By one fused multiply-add for each term. `indices` is null unless A is sparse.
void MultiplyFused(const ProductLayout& layout, const uint8_t* indices, const float* a, const float* b, float* sums);
void MultiplyDoubles(const ProductLayout& layout, const double* a, const double* b, double* sums);

}  // namespace wavecnt::inline emulator
