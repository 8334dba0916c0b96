#include "analysis/algebra/known_bits.h"

#include <algorithm>
#include <bit>

namespace wavecnt::inline analysis {
namespace {

KnownBits Between(uint32_t least, uint32_t most) {
  const auto known = static_cast<uint32_t>(~uint64_t{0} << std::bit_width(least ^ most));
  return {known, least & known};
}

KnownBits Inverted(KnownBits a) { return {a.known, ~a.value & a.known}; }
KnownBits Biased(KnownBits a) { return {a.known, a.value ^ (a.known & kSignBit)}; }
KnownBits Verdict(bool holds, bool fails) { return holds || fails ? KnownBits::Of(holds ? 1 : 0) : Between(0, 1); }

// A carry is known where it is the same for the least operands and for the greatest.
KnownBits Sum(KnownBits a, KnownBits b, uint32_t carry) {
  const uint32_t least = a.least() + b.least() + carry;
  const uint32_t most = a.most() + b.most() + carry;
  const uint32_t known = a.known & b.known & ~((least ^ a.least() ^ b.least()) ^ (most ^ a.most() ^ b.most()));
  return {known, least & known};
}

KnownBits Product(KnownBits a, KnownBits b) {
  const int exact = std::min(std::countr_one(a.known) + std::countr_zero(b.most()),
                             std::countr_one(b.known) + std::countr_zero(a.most()));
  const uint32_t low = exact >= 32 ? UINT32_MAX : (1U << exact) - 1;
  const uint64_t most = uint64_t{a.most()} * b.most();
  const uint32_t zeros = most >> 32 == 0 ? Between(0, static_cast<uint32_t>(most)).known : 0;
  return {low | zeros, a.value * b.value & low};
}

KnownBits Shifted(Primitive primitive, KnownBits a, KnownBits count) {
  if (a == KnownBits::Of(0)) return a;
  if ((count.known & 31) != 31) return primitive == Primitive::kShiftRight ? Between(0, a.most()) : KnownBits();
  return {~Compute(primitive, ~a.known, count.value, 0), Compute(primitive, a.value, count.value, 0)};
}

KnownBits Blended(KnownBits mask, KnownBits set, KnownBits clear) {
  const KnownBits both = Either(set, clear);
  const uint32_t zeros = Inverted(mask).value;
  return {(mask.value & set.known) | (zeros & clear.known) | both.known,
          (mask.value & set.value) | (zeros & clear.value) | both.value};
}

}  // namespace

KnownBits Propagate(Primitive primitive, KnownBits a, KnownBits b, KnownBits c) {
  using enum Primitive;
  if ((a.known & b.known & c.known) == UINT32_MAX) return KnownBits::Of(Compute(primitive, a.value, b.value, c.value));
  switch (primitive) {
    case kAdd:
      return Sum(a, b, 0);
    case kSubtract:
      return Sum(a, Inverted(b), 1);
    case kMultiply:
      return Product(a, b);
    case kMultiplyHigh:
      return Between(Compute(primitive, a.least(), b.least(), 0), Compute(primitive, a.most(), b.most(), 0));
    case kAnd:
      return Blended(a, b, KnownBits::Of(0));
    case kOr:
      return Blended(a, KnownBits::Of(UINT32_MAX), b);
    case kXor:
      return Blended(a, Inverted(b), b);
    case kBlend:
      return Blended(a, b, c);
    case kShiftLeft:
    case kShiftRight:
    case kShiftSigned:
      return Shifted(primitive, a, b);
    case kEqual:
      return Verdict(false, ((a.value ^ b.value) & a.known & b.known) != 0);
    case kLess:
      return Verdict(a.most() < b.least(), a.least() >= b.most());
    case kLessSigned:
      return Propagate(kLess, Biased(a), Biased(b), c);
    case kSelect:
      return a.least() != 0 ? b : a.most() == 0 ? c : Either(b, c);
    case kCountOnes:
      return Between(Compute(primitive, a.least(), 0, 0), Compute(primitive, a.most(), 0, 0));
    case kLeadingZeros:
      return Between(Compute(primitive, a.most(), 0, 0), Compute(primitive, a.least(), 0, 0));
    case kReverse:
      return {Compute(primitive, a.known, 0, 0), Compute(primitive, a.value, 0, 0)};
    case kFloatLess:
    case kFloatEqual:
      return Between(0, 1);
    default:
      return {};
  }
}

}  // namespace wavecnt::inline analysis
