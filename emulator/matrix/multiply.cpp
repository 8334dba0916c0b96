#include "emulator/matrix/multiply.h"

#include <cmath>

// A second copy of a function, for the x86 hosts that have 256-bit vectors and fused multiply-adds. The loader
// picks a copy before ThreadSanitizer has started, which that does not survive.
#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__)
#define WAVECNT_ALSO_FOR_FMA __attribute__((target_clones("fma", "default")))
#else
#define WAVECNT_ALSO_FOR_FMA
#endif

namespace wavecnt::inline emulator {
namespace {

constexpr int kHalfStrip = kWidestStrip / 2;
using HalfStrip [[gnu::vector_size(kHalfStrip * sizeof(float)), gnu::may_alias]] = float;

WAVECNT_ALSO_FOR_FMA void AddNarrowTerms(const ProductLayout& layout, size_t first_k, size_t end_k, const float* a,
                                         const float* b, float* sums) {
  for (size_t first = 0; first < layout.strips.size(); first += kStripsSharingB) {
    const Strip* strips = &layout.strips[first];
    HalfStrip left[kStripsSharingB] = {};
    HalfStrip right[kStripsSharingB] = {};
    for (size_t k = first_k; k < end_k; ++k) {
      const float* a_column = a + layout.a_steps[k];
      const auto* b_row = reinterpret_cast<const HalfStrip*>(b + strips->b + layout.b_steps[k]);
#pragma GCC unroll 4
      for (int row = 0; row < kStripsSharingB; ++row) {
        left[row] += a_column[strips[row].a] * b_row[0];
        right[row] += a_column[strips[row].a] * b_row[1];
      }
    }
#pragma GCC unroll 4
    for (int row = 0; row < kStripsSharingB; ++row) {
      auto* sum = reinterpret_cast<HalfStrip*>(sums + strips[row].d);
      sum[0] += left[row];
      sum[1] += right[row];
    }
  }
}

// Inlined, so that each copy of its caller has a copy of it.
template <typename Number>
[[gnu::always_inline]] inline void AddFusedTerms(const ProductLayout& layout, const uint8_t* indices, const Number* a,
                                                 const Number* __restrict b, Number* __restrict sums) {
  const int width = layout.strip_width;
  for (const Strip& strip : layout.strips) {
    Number* sum = sums + strip.d;
    for (size_t k = 0; k < layout.a_steps.size(); ++k) {
      const Number factor = a[strip.a + layout.a_steps[k]];
      const size_t dense_k = indices == nullptr ? k : k / 2 * 4 + indices[strip.a + layout.index_steps[k]];
      const Number* b_row = b + strip.b + layout.b_steps[dense_k];
      if (width == kWidestStrip) {
        // The compiler makes vectors of a loop whose length it knows.
        for (int column = 0; column < kWidestStrip; ++column)
          sum[column] = std::fma(factor, b_row[column], sum[column]);
      } else {
        for (int column = 0; column < width; ++column) sum[column] = std::fma(factor, b_row[column], sum[column]);
      }
    }
  }
}

WAVECNT_ALSO_FOR_FMA void AddFloatTerms(const ProductLayout& layout, const uint8_t* indices, const float* a,
                                        const float* b, float* sums) {
  AddFusedTerms(layout, indices, a, b, sums);
}

WAVECNT_ALSO_FOR_FMA void AddDoubleTerms(const ProductLayout& layout, const double* a, const double* b, double* sums) {
  AddFusedTerms(layout, nullptr, a, b, sums);
}

}  // namespace

// Compilers disagree on how a function with copies is to be declared in a header, so those are kept to this file.
void MultiplyNarrow(const ProductLayout& layout, size_t first_k, size_t end_k, const float* a, const float* b,
                    float* sums) {
  AddNarrowTerms(layout, first_k, end_k, a, b, sums);
}

void MultiplyFused(const ProductLayout& layout, const uint8_t* indices, const float* a, const float* b, float* sums) {
  AddFloatTerms(layout, indices, a, b, sums);
}

void MultiplyDoubles(const ProductLayout& layout, const double* a, const double* b, double* sums) {
  AddDoubleTerms(layout, a, b, sums);
}

}  // namespace wavecnt::inline emulator
