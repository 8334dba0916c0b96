#include "emulator/memory/atomics.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <type_traits>

#include "emulator/numbers/float_formats.h"
#include "support/name_pattern.h"

namespace wavecnt::inline emulator {
namespace {

template <typename T>
using BitsOfAtomic = std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>;

template <typename T, typename Formula>
uint64_t ApplyAtomic(uint64_t old, uint64_t data, uint64_t second) {
  const auto typed = [](uint64_t bits) { return std::bit_cast<T>(static_cast<BitsOfAtomic<T>>(bits)); };
  return std::bit_cast<BitsOfAtomic<T>>(static_cast<T>(Formula()(typed(old), typed(data), typed(second))));
}

struct AtomicRow {
  NamePatterns names;
  Atomic narrow;
  Atomic wide;
};

template <typename Narrow, typename Wide, typename Formula>
constexpr AtomicRow AtomicOn(NamePatterns names, Formula /*formula*/) {
  return {names, ApplyAtomic<Narrow, Formula>, ApplyAtomic<Wide, Formula>};
}
template <typename Formula>
constexpr AtomicRow OnFloats(NamePatterns names, Formula formula) {
  return AtomicOn<float, double>(names, formula);
}
template <typename Formula>
constexpr AtomicRow OnSigned(NamePatterns names, Formula formula) {
  return AtomicOn<int32_t, int64_t>(names, formula);
}
template <typename Formula>
constexpr AtomicRow OnUnsigned(NamePatterns names, Formula formula) {
  return AtomicOn<uint32_t, uint64_t>(names, formula);
}

template <FloatFormat kFormat>
uint64_t AddHalves(uint64_t old, uint64_t data, uint64_t /*second*/) {
  const std::span<const float> values = ValuesOf(kFormat);
  const auto sum = [&](int shift) {
    return Narrow(double{values[old >> shift & 0xffff]} + values[data >> shift & 0xffff], kFormat) << shift;
  };
  return sum(0) | sum(16);
}

constexpr auto kAtomicLeast = [](auto old, auto data, auto) { return std::min(old, data); };
constexpr auto kAtomicMost = [](auto old, auto data, auto) { return std::max(old, data); };
constexpr auto kAtomicExchange = [](auto old, auto data, auto expected) { return old == expected ? data : old; };

// The first row that matches applies.
constexpr auto kAtomicRows = std::to_array<AtomicRow>({
    {"*_PK_ADD_*BF16*", AddHalves<FloatFormat::kBf16>, nullptr},
    {"*_PK_ADD_*F16*", AddHalves<FloatFormat::kF16>, nullptr},
    OnFloats("*_ADD_F32* *_ADD_F64* DS_ADD_RTN_F*", [](auto old, auto data, auto) { return old + data; }),
    OnFloats("*_FMIN* *_MIN_F* DS_MIN_RTN_F*", [](auto old, auto data, auto) { return std::fmin(old, data); }),
    OnFloats("*_FMAX* *_MAX_F* DS_MAX_RTN_F*", [](auto old, auto data, auto) { return std::fmax(old, data); }),
    OnFloats("*_FCMPSWAP* DS_CMPST*_F*", kAtomicExchange),
    OnSigned("*_SMIN* DS_MIN_*I*", kAtomicLeast),
    OnSigned("*_SMAX* DS_MAX_*I*", kAtomicMost),
    OnUnsigned("*_UMIN* DS_MIN_*U*", kAtomicLeast),
    OnUnsigned("*_UMAX* DS_MAX_*U*", kAtomicMost),
    OnUnsigned("*_CMPSWAP* DS_CMPST*", kAtomicExchange),
    OnUnsigned("*_SWAP* DS_WRXCHG*", [](auto, auto data, auto) { return data; }),
    OnUnsigned("*_COND_SUB_*", [](auto old, auto data, auto) { return old >= data ? old - data : old; }),
    OnUnsigned("*_CSUB* DS_SUB_CLAMP_*", [](auto old, auto data, auto) { return old >= data ? old - data : 0; }),
    OnUnsigned("*_ADD* DS_APPEND", [](auto old, auto data, auto) { return old + data; }),
    OnUnsigned("*_SUB* DS_CONSUME", [](auto old, auto data, auto) { return old - data; }),
    OnUnsigned("DS_RSUB_*", [](auto old, auto data, auto) { return data - old; }),
    OnUnsigned("*_INC*", [](auto old, auto data, auto) { return old >= data ? 0 : old + 1; }),
    OnUnsigned("*_DEC*", [](auto old, auto data, auto) { return old == 0 || old > data ? data : old - 1; }),
    OnUnsigned("*_AND*", [](auto old, auto data, auto) { return old & data; }),
    OnUnsigned("*_OR*", [](auto old, auto data, auto) { return old | data; }),
    OnUnsigned("*_XOR*", [](auto old, auto data, auto) { return old ^ data; }),
    OnUnsigned("DS_MSKOR_*", [](auto old, auto mask, auto bits) { return (old & ~mask) | bits; }),
    OnUnsigned("DS_WRAP_*", [](auto old, auto data, auto step) { return old >= data ? old - data : old + step; }),
});

}  // namespace

Atomic AtomicOf(std::string_view name, int bytes) {
  const auto* row = std::ranges::find_if(kAtomicRows, [&](const AtomicRow& r) { return NameMatches(name, r.names); });
  if (row == kAtomicRows.end()) return nullptr;
  return bytes == 4 ? row->narrow : row->wide;
}

}  // namespace wavecnt::inline emulator
