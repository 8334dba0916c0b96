#include "emulator/numbers/float_formats.h"

#include <gtest/gtest.h>

#include <cmath>
#include <limits>
#include <utility>
#include <vector>

#include "llvm/ADT/APFloat.h"

namespace wavecnt {
namespace {

using llvm::APFloat;

constexpr double kInfiniteValue = std::numeric_limits<double>::infinity();

// Numbers of the format, the ties between them, and the doubles on each side of both.
std::vector<double> HardValuesFor(FloatFormat format) {
  std::vector<double> values;
  const auto add = [&](double value) {
    for (const double near : {value, std::nextafter(value, 0.0), std::nextafter(value, kInfiniteValue)}) {
      values.insert(values.end(), {near, -near});
    }
  };
  const std::span<const float> table = ValuesOf(format);
  size_t last = 1;
  while (last + 1 < table.size() / 2 && std::isfinite(table[last + 1])) ++last;
  for (size_t code = 0; code < last; code += code < 300 || code + 300 > last ? 1 : 37) {
    add(table[code]);
    add((double{table[code]} + table[code + 1]) / 2);
  }
  const double step = double{table[last]} - table[last - 1];
  for (const double steps : {0.0, 0.5, 1.0, 1.5, 2.0, 1e6, 1e200}) add(table[last] + steps * step);
  for (const double tiny : {1e-45, 1e-60, 1e-300}) add(tiny);
  return values;
}

TEST(FloatFormats, RoundAsApFloatDoes) {
  using enum FloatFormat;
  const std::pair<FloatFormat, APFloat::Semantics> formats[] = {
      {kF16, APFloat::S_IEEEhalf},           {kBf16, APFloat::S_BFloat},
      {kFp8, APFloat::S_Float8E4M3FN},       {kBf8, APFloat::S_Float8E5M2},
      {kFp8Fnuz, APFloat::S_Float8E4M3FNUZ}, {kBf8Fnuz, APFloat::S_Float8E5M2FNUZ},
      {kFp6, APFloat::S_Float6E2M3FN},       {kBf6, APFloat::S_Float6E3M2FN},
      {kFp4, APFloat::S_Float4E2M1FN}};
  const std::pair<Rounding, llvm::RoundingMode> roundings[] = {{Rounding::kNearestEven, APFloat::rmNearestTiesToEven},
                                                               {Rounding::kUp, APFloat::rmTowardPositive},
                                                               {Rounding::kDown, APFloat::rmTowardNegative},
                                                               {Rounding::kTowardZero, APFloat::rmTowardZero}};
  for (const auto& [format, name] : formats) {
    const llvm::fltSemantics& semantics = APFloat::EnumToSemantics(name);
    for (const double value : HardValuesFor(format)) {
      for (const auto& [rounding, mode] : roundings) {
        APFloat expected(value);
        bool is_inexact = false;
        expected.convert(semantics, mode, &is_inexact);
        SCOPED_TRACE(testing::Message() << value << " to " << name << " by " << static_cast<int>(mode));
        if (expected.isNaN()) {
          ASSERT_TRUE(std::isnan(ValuesOf(format)[Narrow(value, format, rounding)]));
        } else {
          ASSERT_EQ(Narrow(value, format, rounding), expected.bitcastToAPInt().getZExtValue());
        }
        if (!expected.isFinite()) expected = APFloat::getLargest(semantics, value < 0);
        ASSERT_EQ(Narrow(value, format, rounding, true), expected.bitcastToAPInt().getZExtValue());
      }
    }
  }
}

TEST(FloatFormats, KeepInfinityAndNanWhereTheyCan) {
  using enum FloatFormat;
  constexpr Rounding kNearest = Rounding::kNearestEven;
  EXPECT_EQ(Narrow(-kInfiniteValue, kF16, Rounding::kTowardZero, true), 0xfc00U);
  EXPECT_EQ(Narrow(kInfiniteValue, kFp8), 0x7fU);
  EXPECT_EQ(Narrow(kInfiniteValue, kFp8, kNearest, true), 0x7eU);
  EXPECT_EQ(Narrow(-kInfiniteValue, kFp4), 0xfU);
  EXPECT_EQ(Narrow(std::nan(""), kBf16), 0x7fc0U);
  EXPECT_EQ(Narrow(std::nan(""), kFp8Fnuz, kNearest, true), 0x80U);
}

TEST(FloatFormats, ScalesArePowersOfTwo) {
  for (uint32_t code = 0; code < 255; ++code) {
    const double value = std::ldexp(1.0, static_cast<int>(code) - 127);
    EXPECT_EQ(ValuesOf(FloatFormat::kE8M0)[code], value);
    EXPECT_EQ(Narrow(value * 1.25, FloatFormat::kE8M0), code);
    EXPECT_EQ(Narrow(value * 1.25, FloatFormat::kE8M0, Rounding::kUp), code + 1);
  }
  EXPECT_TRUE(std::isnan(ValuesOf(FloatFormat::kE8M0)[255]));
  EXPECT_EQ(Narrow(0, FloatFormat::kE8M0), 0U);
}

TEST(FloatFormats, RoundRandomlyByThePartCutOff) {
  // A quarter of the way from 1 to 1.125.
  EXPECT_EQ(NarrowRandomly(1.03125, FloatFormat::kFp8, 0xbfffffff, false), 0x38U);
  EXPECT_EQ(NarrowRandomly(-1.03125, FloatFormat::kFp8, 0xc0000000, false), 0xb9U);
  EXPECT_EQ(NarrowRandomly(1, FloatFormat::kFp8, 0xffffffff, false), 0x38U);
  EXPECT_EQ(NarrowRandomly(450, FloatFormat::kFp8, 0xffffffff, true), 0x7eU);
}

}  // namespace
}  // namespace wavecnt
