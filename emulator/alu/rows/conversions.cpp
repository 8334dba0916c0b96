// Conversions among integers and floats of 16 bits and more. narrow_conversions.cpp has the others.
#include <algorithm>
#include <cmath>
#include <limits>

#include "emulator/alu/bit_math.h"
#include "emulator/alu/row.h"

namespace wavecnt::inline emulator {
namespace {

// Toward zero, saturating, and 0 for a NaN.
template <typename T>
T Truncated(double value) {
  constexpr double kLeast = std::numeric_limits<T>::min();
  constexpr double kMost = std::numeric_limits<T>::max();
  return static_cast<T>(std::isnan(value) ? 0 : std::min(std::max(value, kLeast), kMost));
}

// The range of a T stands for that from 0 or -1 to 1.
template <typename T>
T Normalized(float value) {
  return Truncated<T>(std::nearbyint(std::clamp<double>(value, -1, 1) * std::numeric_limits<T>::max()));
}

// The compiler's own conversion of an unsigned number has a subtraction, which gives -0 for 0 when rounding down.
template <typename Signed>
double UnsignedValue(Signed bits) {
  return bits + (bits < 0 ? -2.0 * std::numeric_limits<Signed>::min() : 0);
}

uint32_t WithByte(uint32_t word, uint32_t index, float value) {
  const uint32_t first = 8 * (index & 3);
  return (word & ~(255U << first)) | uint32_t{Truncated<uint8_t>(std::nearbyint(value))} << first;
}

template <typename Byte>
uint16_t SaturatedBytes(int32_t low, int32_t high) {
  return static_cast<uint16_t>(static_cast<uint8_t>(Saturated<Byte>(low)) | static_cast<uint8_t>(Saturated<Byte>(high))
                                                                                << 8);
}

// Four bytes, each saturated to four bits.
template <typename T>
uint16_t SaturatedNibbles(T bytes, T least, T most) {
  T nibbles = 0;
  for (uint32_t index = 0; index < 4; ++index)
    nibbles |= (std::clamp(BitFieldOf(bytes, 8 * index, 8), least, most) & 15) << 4 * index;
  return static_cast<uint16_t>(nibbles);
}

void AddConversionsToFloats(RowTable& table) {
  using enum RowTrait;
  using enum AluType;
  const AluRow same = RowOf([](float a) { return a; });
  // A conversion quiets a NaN, as the host's does.
  const AluRow widened = RowOf([](float a) { return std::isnan(a) ? a + a : a; });
  table.Add("V_CVT_F16_F32", same.Giving(kF16));
  table.Add("V_CVT_F32_F16", widened.Reading(kF16));
  table.Add("V_CVT_F32_BF16", same.Reading(kBf16));
  table.Add("V_CVT_F32_F64", RowOf([](double a) { return static_cast<float>(a); }));
  table.Add("V_CVT_F64_F32", RowOf([](float a) { return double{a}; }));
  table.Add("V_CVT_PK_F16_F32", same.Giving(kF16).With({kEachSource, kRoundsToNearest}));
  table.Add("V_CVT_PK_BF16_F32", same.Giving(kBf16).With({kEachSource}));
  table.Add("V_CVT_PKRTZ_F16_F32 V_CVT_PK_RTZ_F16_F32", same.Giving(kF16).With({kEachSource, kRoundsTowardZero}));
  table.Add("V_PACK_B32_F16", same.On(kF16).With({kEachSource}));

  table.Add("V_CVT_F16_I16", RowOf([](int16_t a) { return static_cast<float>(a); }).Giving(kF16));
  table.Add("V_CVT_F16_U16", RowOf([](int16_t a) { return static_cast<float>(UnsignedValue(a)); }).Giving(kF16));
  table.Add("V_CVT_F32_I32", RowOf([](int32_t a) { return static_cast<float>(a); }));
  table.Add("V_CVT_F32_U32", RowOf([](int32_t a) { return static_cast<float>(UnsignedValue(a)); }));
  table.Add("V_CVT_F64_U32", RowOf([](int32_t a) { return UnsignedValue(a); }));
  table.Add("V_CVT_F64_I32", RowOf([](int32_t a) { return static_cast<double>(a); }));
  const AluRow of_byte = RowOf([](int32_t a, RowSetting byte) {
                           return static_cast<float>(a >> 8 * byte.bits & 255);
                         }).With({kRoundsToNearest});
  for (uint32_t byte = 0; byte < 4; ++byte) table.Add("V_CVT_F32_UBYTE#", of_byte.Setting(byte), std::to_string(byte));
  table.Add("V_CVT_OFF_F32_I4", RowOf([](int32_t a) { return static_cast<float>(BitFieldOf(a, 0, 4)) / 16; }));
}

void AddConversionsToIntegers(RowTable& table) {
  using enum RowTrait;
  using enum AluType;
  // They saturate anyway.
  const auto add = [&](std::string_view names, const AluRow& row) { table.Add(names, row.With({kIgnoresClamp})); };
  add("V_CVT_I32_F32", RowOf([](float a) { return Truncated<int32_t>(a); }));
  add("V_CVT_U32_F32", RowOf([](float a) { return Truncated<uint32_t>(a); }));
  add("V_CVT_I32_F64", RowOf([](double a) { return Truncated<int32_t>(a); }));
  add("V_CVT_U32_F64", RowOf([](double a) { return Truncated<uint32_t>(a); }));
  add("V_CVT_FLR_I32_F32 V_CVT_FLOOR_I32_F32", RowOf([](float a) { return Truncated<int32_t>(std::floor(a)); }));
  add("V_CVT_RPI_I32_F32 V_CVT_NEAREST_I32_F32",
      RowOf([](float a) { return Truncated<int32_t>(std::floor(a + 0.5)); }));
  const auto add_short = [&](std::string_view type, const AluRow& truncated, const AluRow& normalized) {
    const auto add_typed = [&](std::string_view names, const AluRow& row) {
      table.Add(names, row.With({kIgnoresClamp}), type);
    };
    add_typed("V_CVT_#_F16", truncated.Reading(kF16));
    add_typed("V_CVT_PK_#_F32", truncated.With({kEachSource}));
    add_typed("V_CVT_NORM_#_F16", normalized.Reading(kF16));
    add_typed("V_CVT_PKNORM_#_F32 V_CVT_PK_NORM_#_F32", normalized.With({kEachSource}));
    add_typed("V_CVT_PKNORM_#_F16 V_CVT_PK_NORM_#_F16", normalized.Reading(kF16).With({kEachSource}));
  };
  add_short("I16", RowOf([](float a) { return Truncated<int16_t>(a); }),
            RowOf([](float a) { return Normalized<int16_t>(a); }));
  add_short("U16", RowOf([](float a) { return Truncated<uint16_t>(a); }),
            RowOf([](float a) { return Normalized<uint16_t>(a); }));
  const AluRow with_byte = RowOf([](float a, uint32_t b, uint32_t c) { return WithByte(c, b, a); });
  add("V_CVT_PK_U8_F32", with_byte);
  add("V_CVT_PKACCUM_U8_F32", with_byte.With({kAccumulates}));

  add("V_CVT_I32_I16", RowOf([](int16_t a) { return int32_t{a}; }));
  add("V_CVT_U32_U16", RowOf([](uint16_t a) { return uint32_t{a}; }));
  add("V_CVT_PK_I16_I32", RowOf([](int32_t a) { return Saturated<int16_t>(a); }).With({kEachSource}));
  add("V_CVT_PK_U16_U32", RowOf([](uint32_t a) { return Saturated<uint16_t>(a); }).With({kEachSource}));
  add("V_SAT_PK_U8_I16", RowOf([](int32_t a) { return SaturatedBytes<uint8_t>(BitFieldOf(a, 0, 16), a >> 16); }));
  add("V_SAT_PK4_I4_I8", RowOf([](int32_t a) { return SaturatedNibbles(a, -8, 7); }));
  add("V_SAT_PK4_U4_U8", RowOf([](uint32_t a) { return SaturatedNibbles(a, 0U, 15U); }));
  add("V_ASHR_PK_I8_I32",
      RowOf([](int32_t a, int32_t b, uint32_t c) { return SaturatedBytes<int8_t>(a >> (c & 31), b >> (c & 31)); }));
  add("V_ASHR_PK_U8_I32",
      RowOf([](int32_t a, int32_t b, uint32_t c) { return SaturatedBytes<uint8_t>(a >> (c & 31), b >> (c & 31)); }));
}

}  // namespace

void AddConversionRows(RowTable& table) {
  AddConversionsToFloats(table);
  AddConversionsToIntegers(table);
}

}  // namespace wavecnt::inline emulator
