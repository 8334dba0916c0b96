// Dot products. Those of floats are summed in a double and rounded once, which the hardware may not do.
#include "emulator/alu/bit_math.h"
#include "emulator/alu/row.h"
#include "emulator/numbers/float_formats.h"

namespace wavecnt::inline emulator {
namespace {

constexpr uint32_t kBothSigned = 3;

// The setting has a bit for each source that is signed.
template <uint32_t kWidth>
int32_t DotOfFields(uint32_t a, uint32_t b, RowSetting signs) {
  const auto field = [&](uint32_t word, uint32_t first, uint32_t source) {
    const auto sign = static_cast<int32_t>((signs.bits >> source & 1) << (kWidth - 1));
    return (static_cast<int32_t>(BitFieldOf(word, first, kWidth)) ^ sign) - sign;
  };
  int32_t sum = 0;
  for (uint32_t first = 0; first < 32; first += kWidth) sum += field(a, first, 0) * field(b, first, 1);
  return sum;
}

template <uint32_t kWidth, typename Sum>
AluRow FieldDotRow() {
  AluRow row = RowOf([](uint32_t a, uint32_t b, Sum c, RowSetting signs) {
    return static_cast<Sum>(int64_t{DotOfFields<kWidth>(a, b, signs)} + c);
  });
  row.clamping_loop = RowOf([](uint32_t a, uint32_t b, Sum c, RowSetting signs) {
                        return Saturated<Sum>(int64_t{DotOfFields<kWidth>(a, b, signs)} + c);
                      }).loop;
  return row;
}

template <uint32_t kWidth>
void AddFieldDots(RowTable& table) {
  const std::string count = std::to_string(32 / kWidth);
  const std::string width = std::to_string(kWidth);
  const AluRow to_signed = FieldDotRow<kWidth, int32_t>();
  table.Add("V_DOT" + count + "_I32_I#", to_signed.Setting(kBothSigned), width);
  table.Add("V_DOT" + count + "C_I32_I#", to_signed.Setting(kBothSigned).With({RowTrait::kAccumulates}), width);
  table.Add("V_DOT" + count + "_I32_IU#", to_signed.With({RowTrait::kSignsInNeg}), width);
  table.Add("V_DOT" + count + "_U32_U#", FieldDotRow<kWidth, uint32_t>(), width);
}

template <typename T, typename Sum>
AluRow ShortDotRow() {
  AluRow row =
      RowOf([](T a0, T a1, T b0, T b1, Sum c) { return static_cast<Sum>(int64_t{a0} * b0 + int64_t{a1} * b1 + c); });
  row.clamping_loop =
      RowOf([](T a0, T a1, T b0, T b1, Sum c) { return Saturated<Sum>(int64_t{a0} * b0 + int64_t{a1} * b1 + c); }).loop;
  return row.With({RowTrait::kTwoPairs});
}

double DotOfPairs(double a0, double a1, double b0, double b1, double c) { return a0 * b0 + a1 * b1 + c; }

// The setting has a bit for each source that is bf8, and not fp8.
float DotOfBytes(uint32_t a, uint32_t b, float c, RowSetting formats) {
  static const std::array values = {ValuesOf(FloatFormat::kFp8), ValuesOf(FloatFormat::kBf8)};
  double sum = c;
  for (uint32_t first = 0; first < 32; first += 8)
    sum += double{values[formats.bits & 1][a >> first & 255]} * values[formats.bits >> 1][b >> first & 255];
  return static_cast<float>(sum);
}

}  // namespace

void AddDotRows(RowTable& table) {
  using enum RowTrait;
  using enum AluType;
  AddFieldDots<8>(table);
  AddFieldDots<4>(table);
  table.Add("V_DOT2_U32_U16", ShortDotRow<uint16_t, uint32_t>());
  table.Add("V_DOT2_I32_I16", ShortDotRow<int16_t, int32_t>());
  table.Add("V_DOT2C_I32_I16", ShortDotRow<int16_t, int32_t>().With({kAccumulates}));

  const AluRow to_single = RowOf([](float a0, float a1, float b0, float b1, float c) {
                             return static_cast<float>(DotOfPairs(a0, a1, b0, b1, c));
                           }).With({kTwoPairs, kFloatDot});
  const AluRow to_half = RowOf([](float a0, float a1, float b0, float b1, float c) {
                           return DotOfPairs(a0, a1, b0, b1, c);
                         }).With({kTwoPairs, kFloatDot});
  for (const auto& [type, name] : {std::pair(kF16, "F16"), std::pair(kBf16, "BF16")}) {
    table.Add("V_DOT2_F32_#", to_single.Reading(type, 4), name);
    table.Add("V_DOT2C_F32_# V_DOT2ACC_F32_#", to_single.Reading(type, 4).With({kAccumulates}), name);
    table.Add("V_DOT2_#_#", to_half.On(type), name);
  }

  const AluRow of_bytes = RowOf([](uint32_t a, uint32_t b, float c, RowSetting formats) {
                            return DotOfBytes(a, b, c, formats);
                          }).With({kFloatDot});
  table.Add("V_DOT4_F32_FP8_FP8", of_bytes.Setting(0));
  table.Add("V_DOT4_F32_BF8_FP8", of_bytes.Setting(1));
  table.Add("V_DOT4_F32_FP8_BF8", of_bytes.Setting(2));
  table.Add("V_DOT4_F32_BF8_BF8", of_bytes.Setting(3));
}

}  // namespace wavecnt::inline emulator
