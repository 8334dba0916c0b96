#include "models/word.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace wavecnt::inline models {
namespace {

float AsFloat(uint32_t bits) { return std::bit_cast<float>(bits); }
uint32_t AsBits(float value) { return std::bit_cast<uint32_t>(value); }

template <typename Integer>
uint32_t Saturated(float value) {
  using Limits = std::numeric_limits<Integer>;
  if (std::isnan(value)) return 0;
  return static_cast<uint32_t>(static_cast<Integer>(std::clamp<double>(value, Limits::min(), Limits::max())));
}

uint32_t Reversed(uint32_t bits) {
  uint32_t reversed = 0;
  for (int bit = 0; bit < 32; ++bit) reversed |= (bits >> bit & 1) << (31 - bit);
  return reversed;
}

// The hardware's reciprocal may be off by one in its last place. Every sequence that divides allows for that.
uint32_t ComputeFloat(Primitive primitive, uint32_t a, uint32_t b, uint32_t c) {
  using enum Primitive;
  switch (primitive) {
    case kFloatFromUnsigned:
      return AsBits(static_cast<float>(a));
    case kFloatFromSigned:
      return AsBits(static_cast<float>(static_cast<int32_t>(a)));
    case kFloatToUnsigned:
      return Saturated<uint32_t>(AsFloat(a));
    case kFloatToSigned:
      return Saturated<int32_t>(AsFloat(a));
    case kFloatAdd:
      return AsBits(AsFloat(a) + AsFloat(b));
    case kFloatMultiply:
      return AsBits(AsFloat(a) * AsFloat(b));
    case kFloatFma:
      return AsBits(std::fma(AsFloat(a), AsFloat(b), AsFloat(c)));
    case kReciprocal:
      return AsBits(1 / AsFloat(a));
    case kTruncate:
      return AsBits(std::trunc(AsFloat(a)));
    case kFloatLess:
      return AsFloat(a) < AsFloat(b) ? 1 : 0;
    default:
      return AsFloat(a) == AsFloat(b) ? 1 : 0;
  }
}

// By Shannon's expansion on its first word. `table` has a bit for each combination of the words.
Word Expand(uint32_t table, const Word* words, uint32_t count) {
  if (count == 0) return (table & 1) != 0 ? UINT32_MAX : 0;
  const uint32_t half = 1U << (count - 1);
  const uint32_t all = (1U << half) - 1;
  const uint32_t set = table >> half & all;
  const uint32_t clear = table & all;
  const auto rest = [&](uint32_t part) { return Expand(part, words + 1, count - 1); };
  if (set == clear) return rest(clear);
  if (set == (clear ^ all)) return *words ^ rest(clear);
  if (clear == 0) return *words & rest(set);
  if (set == all) return *words | rest(clear);
  if (set == 0) return ~*words & rest(clear);
  if (clear == all) return ~*words | rest(set);
  return (*words & rest(set)) | (~*words & rest(clear));
}

}  // namespace

uint32_t Compute(Primitive primitive, uint32_t a, uint32_t b, uint32_t c) {
  using enum Primitive;
  switch (primitive) {
    case kAdd:
      return a + b;
    case kSubtract:
      return a - b;
    case kMultiply:
      return a * b;
    case kMultiplyHigh:
      return static_cast<uint32_t>(uint64_t{a} * b >> 32);
    case kAnd:
      return a & b;
    case kOr:
      return a | b;
    case kXor:
      return a ^ b;
    case kShiftLeft:
      return a << (b & 31);
    case kShiftRight:
      return a >> (b & 31);
    case kShiftSigned:
      return static_cast<uint32_t>(static_cast<int32_t>(a) >> (b & 31));
    case kEqual:
      return a == b ? 1 : 0;
    case kLess:
      return a < b ? 1 : 0;
    case kLessSigned:
      return static_cast<int32_t>(a) < static_cast<int32_t>(b) ? 1 : 0;
    case kSelect:
      return a != 0 ? b : c;
    case kBlend:
      return (a & b) | (~a & c);
    case kCountOnes:
      return static_cast<uint32_t>(std::popcount(a));
    case kLeadingZeros:
      return static_cast<uint32_t>(std::countl_zero(a));
    case kReverse:
      return Reversed(a);
    default:
      return ComputeFloat(primitive, a, b, c);
  }
}

namespace {

// With the primitive fixed, the compiler drops the switch and vectorises the loop.
template <size_t kPrimitive>
[[gnu::flatten]] LaneNumbers ComputeAll(const std::array<LaneNumbers, 3>& operands) {
  LaneNumbers results;
  for (size_t lane = 0; lane < results.size(); ++lane)
    results[lane] =
        Compute(static_cast<Primitive>(kPrimitive), operands[0][lane], operands[1][lane], operands[2][lane]);
  return results;
}

template <size_t... kPrimitives>
constexpr auto LoopsFor(std::index_sequence<kPrimitives...> /*primitives*/) {
  return std::array{&ComputeAll<kPrimitives>...};
}

}  // namespace

LaneNumbers ComputeEach(Primitive primitive, const std::array<LaneNumbers, 3>& operands) {
  static constexpr auto kLoops = LoopsFor(std::make_index_sequence<static_cast<size_t>(Primitive::kFloatEqual) + 1>());
  return kLoops[static_cast<size_t>(primitive)](operands);
}

Word BitField(Word a, uint32_t first, uint32_t width, bool is_signed) {
  if (first + width == 32) return ShiftRight(a, first, is_signed);
  return is_signed ? ShiftRight(a << (32 - first - width), 32 - width, true) : a >> first & ((1U << width) - 1);
}

Word MultiplyHigh(Word a, Word b, bool is_signed) {
  const Word high = Apply(Primitive::kMultiplyHigh, a, b);
  return is_signed ? high - Select(a >> 31, b, 0) - Select(b >> 31, a, 0) : high;
}

Word Bitwise(uint32_t table, Word a, Word b, Word c) {
  const Word words[] = {a, b, c};
  return Expand(table, words, 3);
}

Wide operator+(Wide a, Wide b) {
  const Word low = a.low + b.low;
  return {low, a.high + b.high + Less(low, a.low)};
}

Wide operator-(Wide a, Wide b) { return {a.low - b.low, a.high - b.high - Less(a.low, b.low)}; }

Wide operator*(Wide a, Wide b) {
  return {a.low * b.low, MultiplyHigh(a.low, b.low, false) + a.low * b.high + a.high * b.low};
}

Wide ShiftLeft(Wide a, Word count) {
  const Word low = a.low << count;
  return Select(count & 32, Wide{0, low}, Wide{low, a.high << count | a.low >> 1 >> ~count});
}

Wide ShiftRight(Wide a, Word count, bool is_signed) {
  const Word high = ShiftRight(a.high, count, is_signed);
  return Select(count & 32, Wide{high, is_signed ? ShiftRight(a.high, 31, true) : 0},
                Wide{a.low >> count | a.high << 1 << ~count, high});
}

Word Less(Wide a, Wide b, bool is_signed) {
  return Select(Equal(a.high, b.high), Less(a.low, b.low), Less(a.high, b.high, is_signed));
}

}  // namespace wavecnt::inline models
