// Every operand is unpacked into numbers, place by place, before D is written, so D may overlap any of them.
#include "emulator/matrix/product.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <utility>

#include "emulator/matrix/multiply.h"
#include "emulator/numbers/float_formats.h"

namespace wavecnt::inline emulator {
namespace {

// The most places: in A of a 32x16x128, in D of two blocks of 32x32, and in any operand of doubles.
constexpr size_t kMostFactorPlaces = 4096;
constexpr size_t kMostSumPlaces = 2048;
constexpr size_t kMostDoublePlaces = 256;
constexpr size_t kMostScaledRows = 32;

using FactorPlaces = std::array<float, kMostFactorPlaces>;
using SumPlaces = std::array<float, kMostSumPlaces>;

// Hosts differ in which NaN a sum gives.
template <typename Number>
Number WithPlainNan(Number value) {
  return std::isnan(value) ? std::numeric_limits<Number>::quiet_NaN() : value;
}

template <typename Number>
void ApplySigns(const MatrixSum& sum, std::span<Number> values) {
  if (sum.is_absolute) std::ranges::transform(values, values.begin(), [](Number value) { return std::abs(value); });
  if (sum.is_negated) std::ranges::transform(values, values.begin(), [](Number value) { return -value; });
}

void FlushBelow(float least, std::span<float> values) {
  for (float& value : values) value = std::abs(value) < least ? std::copysign(0.0F, value) : value;
}

FloatFormat FormatOfSum(SumType type) { return type == SumType::kF16 ? FloatFormat::kF16 : FloatFormat::kBf16; }

// The register and the bit where a 16-bit item starts.
std::pair<int, int> PlaceOfHalf(const MatrixSum& sum, int item) {
  if (sum.half) return {sum.first_register + item, *sum.half * 16};
  return {sum.first_register + item / 2, item % 2 * 16};
}

std::span<float> UnpackFactor(const MatrixFactor& factor, int items, const RegisterFile& registers,
                              FactorPlaces& places) {
  const auto lanes = static_cast<size_t>(registers.lanes);
  const uint32_t mask = UINT32_MAX >> (32 - factor.bits);
  const uint32_t kept = factor.kept_bits;
  const uint32_t flipped = factor.flipped_bits;
  const float* values = factor.values.data();
  for (int item = 0; item < items; ++item) {
    float* out = &places[static_cast<size_t>(item) * lanes];
    const int reg = factor.first_register + item * factor.bits / 32;
    const int shift = item * factor.bits % 32;
    const LaneWords& words = registers.vector(reg);
    if (values == nullptr) {
      const int rise = 32 - factor.bits;
      for (size_t lane = 0; lane < lanes; ++lane) {
        out[lane] = std::bit_cast<float>(((words[lane] & kept) ^ flipped) >> shift << rise);
      }
    } else if (shift + factor.bits <= 32) {
      for (size_t lane = 0; lane < lanes; ++lane) out[lane] = values[(words[lane] ^ flipped) >> shift & mask];
    } else {
      const LaneWords& next = registers.vector(reg + 1);
      for (size_t lane = 0; lane < lanes; ++lane) {
        out[lane] = values[(words[lane] >> shift | next[lane] << (32 - shift)) & mask];
      }
    }
    if (factor.blgp == 0) continue;
    std::array<float, kWidestWave> own;
    std::copy_n(out, own.size(), own.begin());
    for (int lane = 0; lane < kWidestWave; ++lane) out[lane] = own[static_cast<size_t>(LaneOfB(lane, factor.blgp))];
  }
  return std::span(places).first(static_cast<size_t>(items) * lanes);
}

void UnpackSum(const MatrixSum& sum, const RegisterFile& registers, std::span<float> places) {
  const auto lanes = static_cast<size_t>(registers.lanes);
  const float* halves = sum.type == SumType::kF32 ? nullptr : ValuesOf(FormatOfSum(sum.type)).data();
  if (sum.constant) {
    const auto bits = static_cast<uint32_t>(*sum.constant);
    std::ranges::fill(places, halves == nullptr ? std::bit_cast<float>(bits) : halves[bits & 0xffff]);
  }
  int item = 0;
  for (size_t first = 0; !sum.constant && first < places.size(); first += lanes, ++item) {
    if (halves == nullptr) {
      const LaneWords& words = registers.vector(sum.first_register + item);
      for (size_t lane = 0; lane < lanes; ++lane) places[first + lane] = std::bit_cast<float>(words[lane]);
    } else {
      const auto [reg, shift] = PlaceOfHalf(sum, item);
      const LaneWords& words = registers.vector(reg);
      for (size_t lane = 0; lane < lanes; ++lane) places[first + lane] = halves[words[lane] >> shift & 0xffff];
    }
  }
  ApplySigns(sum, places);
}

void PackSum(const MatrixSum& sum, std::span<const float> places, RegisterFile& registers) {
  const auto lanes = static_cast<size_t>(registers.lanes);
  const bool saturates = (registers.mode & FloatMode::kSaturatesF16) != 0;
  int item = 0;
  for (size_t first = 0; first < places.size(); first += lanes, ++item) {
    if (sum.type == SumType::kF32) {
      LaneWords& words = registers.vector(sum.first_register + item);
      for (size_t lane = 0; lane < lanes; ++lane) {
        words[lane] = std::bit_cast<uint32_t>(WithPlainNan(places[first + lane]));
      }
      continue;
    }
    const auto [reg, shift] = PlaceOfHalf(sum, item);
    LaneWords& words = registers.vector(reg);
    for (size_t lane = 0; lane < lanes; ++lane) {
      const float value = WithPlainNan(places[first + lane]);
      const uint32_t code = Narrow(value, FormatOfSum(sum.type), Rounding::kNearestEven, saturates);
      words[lane] = (words[lane] & ~(0xffffU << shift)) | code << shift;
    }
  }
}

std::array<double, kMostScaledRows> ScalesOfBlock(const MatrixScales& scales, int block, int rows,
                                                  const RegisterFile& registers) {
  std::array<double, kMostScaledRows> found = {};
  if (!scales.first_register) {
    found.fill(scales.constant);
  } else if (*scales.first_register < kVgpr0) {
    found.fill(scales.values[registers.scalar(*scales.first_register) >> scales.scalar_shift & 255]);
  } else {
    const int byte = scales.layout.first_byte + block * scales.layout.byte_step;
    const uint32_t* words = registers.vector(*scales.first_register + byte / 4).data();
    words += scales.layout.first_lane + block * scales.layout.lane_step;
    for (int row = 0; row < rows; ++row)
      found[static_cast<size_t>(row)] = scales.values[words[row] >> byte % 4 * 8 & 255];
  }
  return found;
}

// For every type but f64. A float also holds the sum of 128 products of 8-bit integers exactly.
class FloatProduct final : public Arithmetic {
 public:
  explicit FloatProduct(MatrixProduct product) : product_(std::move(product)) {}

  void Run(RegisterFile& registers) const override {
    alignas(64) FactorPlaces a_places;
    alignas(64) FactorPlaces b_places;
    alignas(64) SumPlaces sum_places;
    const ProductLayout& layout = product_.layout;
    const std::span<float> a = UnpackFactor(product_.a, layout.a_items, registers, a_places);
    const std::span<float> b = UnpackFactor(product_.b, layout.b_items, registers, b_places);
    const auto sums = std::span(sum_places).first(static_cast<size_t>(layout.d_items) * registers.lanes);
    if (product_.d.type == SumType::kI32) {
      std::ranges::fill(sums, 0.0F);
      Multiply(registers, a, b, sums);
      AddIntegers(sums, registers);
      return;
    }
    const FloatMode mode(registers.mode, true);
    const bool flushes_factors = product_.obeys_denormal_mode ? mode.flushes_inputs : product_.flushes_denormals;
    constexpr float kLeastNormal = std::numeric_limits<float>::min();
    UnpackSum(product_.c, registers, sums);
    if (flushes_factors) {
      FlushBelow(product_.least_normal_factor, a);
      FlushBelow(product_.least_normal_factor, b);
      if (product_.flushes_denormals) FlushBelow(kLeastNormal, sums);
    }
    if (product_.scale_block == 0) {
      Multiply(registers, a, b, sums);
    } else {
      MultiplyScaled(registers, a, b, sums);
    }
    if (product_.flushes_denormals && (!product_.obeys_denormal_mode || mode.flushes_results)) {
      FlushBelow(kLeastNormal, sums);
    }
    PackSum(product_.d, sums, registers);
  }

 private:
  void Multiply(const RegisterFile& registers, std::span<const float> a, std::span<const float> b,
                std::span<float> sums) const {
    const ProductLayout& layout = product_.layout;
    if (!layout.index_steps.empty()) {
      std::array<uint8_t, kMostFactorPlaces> indices;
      uint8_t* out = indices.data();
      for (int item = 0; item < layout.a_items; ++item, out += registers.lanes) {
        const int bit = product_.first_index_bit + 2 * item;
        const uint32_t* words = registers.vector(product_.index_register + bit / 32).data();
        std::transform(words, words + registers.lanes, out,
                       [bit](uint32_t word) { return static_cast<uint8_t>(word >> bit % 32 & 3); });
      }
      MultiplyFused(layout, indices.data(), a.data(), b.data(), sums.data());
    } else if (layout.strip_width == kWidestStrip && product_.a.bits < 32) {
      MultiplyNarrow(layout, 0, layout.a_steps.size(), a.data(), b.data(), sums.data());
    } else {
      MultiplyFused(layout, nullptr, a.data(), b.data(), sums.data());
    }
  }

  // In doubles, since one scale may undo another that is too large for a float to bear.
  void MultiplyScaled(const RegisterFile& registers, std::span<const float> a, std::span<const float> b,
                      std::span<float> sums) const {
    const ProductLayout& layout = product_.layout;
    const Strip& last = layout.strips.back();
    alignas(64) std::array<double, kMostSumPlaces> totals;
    alignas(64) SumPlaces terms;
    std::ranges::copy(sums, totals.begin());
    int block = 0;
    for (size_t k = 0; k < layout.a_steps.size(); k += product_.scale_block, ++block) {
      std::fill_n(terms.begin(), sums.size(), 0.0F);
      MultiplyNarrow(layout, k, k + product_.scale_block, a.data(), b.data(), terms.data());
      const auto a_scales = ScalesOfBlock(product_.a_scales, block, last.row + 1, registers);
      const auto b_scales = ScalesOfBlock(product_.b_scales, block, last.column + kWidestStrip, registers);
      for (const Strip& strip : layout.strips) {
        for (size_t column = 0; column < kWidestStrip; ++column) {
          totals[strip.d + column] += terms[strip.d + column] * a_scales[strip.row] * b_scales[strip.column + column];
        }
      }
    }
    for (size_t place = 0; place < sums.size(); ++place) sums[place] = static_cast<float>(totals[place]);
  }

  void AddIntegers(std::span<const float> terms, RegisterFile& registers) const {
    const auto lanes = static_cast<size_t>(registers.lanes);
    const MatrixSum& c = product_.c;
    std::array<uint32_t, kMostSumPlaces> sums;
    for (int item = 0; item < product_.layout.d_items; ++item) {
      uint32_t* out = &sums[static_cast<size_t>(item) * lanes];
      if (c.constant) {
        std::fill_n(out, lanes, static_cast<uint32_t>(*c.constant));
      } else {
        std::copy_n(registers.vector(c.first_register + item).begin(), lanes, out);
      }
    }
    if (product_.clamps) {
      for (size_t place = 0; place < terms.size(); ++place) {
        const int64_t sum = static_cast<int32_t>(sums[place]) + static_cast<int64_t>(terms[place]);
        sums[place] = static_cast<uint32_t>(std::clamp<int64_t>(sum, INT32_MIN, INT32_MAX));
      }
    } else {
      for (size_t place = 0; place < terms.size(); ++place) {
        sums[place] += static_cast<uint32_t>(static_cast<int32_t>(terms[place]));
      }
    }
    for (int item = 0; item < product_.layout.d_items; ++item) {
      std::copy_n(&sums[static_cast<size_t>(item) * lanes], lanes,
                  registers.vector(product_.d.first_register + item).begin());
    }
  }

  MatrixProduct product_;
};

class DoubleProduct final : public Arithmetic {
 public:
  explicit DoubleProduct(MatrixProduct product) : product_(std::move(product)) {}

  void Run(RegisterFile& registers) const override {
    const ProductLayout& layout = product_.layout;
    const Places a = Unpack(product_.a.first_register, layout.a_items, product_.a.flipped_bits, registers);
    const Places b = Unpack(product_.b.first_register, layout.b_items, product_.b.flipped_bits, registers);
    Places sums = Unpack(product_.c.first_register, product_.c.constant ? 0 : layout.d_items, 0, registers);
    if (product_.c.constant) sums.fill(std::bit_cast<double>(*product_.c.constant));
    ApplySigns<double>(product_.c, sums);
    MultiplyDoubles(layout, a.data(), b.data(), sums.data());
    const double* next = sums.data();
    for (int item = 0; item < layout.d_items; ++item) {
      for (size_t lane = 0; lane < kWidestWave; ++lane) {
        const auto bits = std::bit_cast<uint64_t>(WithPlainNan(*next++));
        registers.vector(product_.d.first_register + 2 * item)[lane] = static_cast<uint32_t>(bits);
        registers.vector(product_.d.first_register + 2 * item + 1)[lane] = static_cast<uint32_t>(bits >> 32);
      }
    }
  }

 private:
  using Places = std::array<double, kMostDoublePlaces>;

  static Places Unpack(int first_register, int items, uint32_t flipped_bits, const RegisterFile& registers) {
    Places places = {};
    double* next = places.data();
    for (int item = 0; item < items; ++item) {
      const LaneWords& low = registers.vector(first_register + 2 * item);
      const LaneWords& high = registers.vector(first_register + 2 * item + 1);
      for (size_t lane = 0; lane < kWidestWave; ++lane) {
        *next++ = std::bit_cast<double>(uint64_t{high[lane] ^ flipped_bits} << 32 | low[lane]);
      }
    }
    return places;
  }

  MatrixProduct product_;
};

}  // namespace

std::unique_ptr<Arithmetic> MakeComputation(MatrixProduct product) {
  // A clamp acts on partial sums too, so even an integer result then depends on their order.
  const bool is_exact = product.d.type == SumType::kI32 && !product.clamps;
  const bool fills_results = !product.d.half;
  std::unique_ptr<Arithmetic> computation;
  if (product.d.type == SumType::kF64) {
    computation = std::make_unique<DoubleProduct>(std::move(product));
  } else {
    computation = std::make_unique<FloatProduct>(std::move(product));
  }
  computation->crosses_lanes = true;
  computation->fills_results = fills_results;
  computation->inexactness = is_exact ? Inexactness::kNone : Inexactness::kSumOrder;
  return computation;
}

}  // namespace wavecnt::inline emulator
