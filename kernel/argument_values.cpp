#include "kernel/argument_values.h"

#include <fmt/core.h>
#include <llvm/ADT/APFloat.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>

#include "kernel/input_error.h"
#include "support/name_pattern.h"
#include "support/scan.h"

namespace wavecnt::inline kernel {
namespace {

using ArgumentForm = ArgumentSetting::Form;

// A type that the user writes before a value, as in f64:1.5, for an argument that no metadata describes.
struct ValueType {
  std::string_view name;
  uint8_t size;
};
constexpr auto kValueTypes = std::to_array<ValueType>(
    {{"i8", 1}, {"i16", 2}, {"i32", 4}, {"i64", 8}, {"f16", 2}, {"bf16", 2}, {"f32", 4}, {"f64", 8}});

bool NamesFloat(std::string_view type) { return MatchesAnyPattern(type, "float double half f16 bf16 f32 f64"); }

bool NamesInteger(std::string_view type) {
  return MatchesAnyPattern(type, "char uchar short ushort int uint long ulong i1 i8 i16 i32 i64");
}

std::optional<uint64_t> RoundedBits(double number, uint64_t bytes, std::string_view type) {
  if (bytes == 8) return std::bit_cast<uint64_t>(number);
  if (bytes != 2 && bytes != 4) return std::nullopt;
  llvm::APFloat rounded(number);
  bool is_inexact = false;
  const llvm::APFloat::opStatus status = rounded.convert(bytes == 4       ? llvm::APFloat::IEEEsingle()
                                                         : type == "bf16" ? llvm::APFloat::BFloat()
                                                                          : llvm::APFloat::IEEEhalf(),
                                                         llvm::APFloat::rmNearestTiesToEven, &is_inexact);
  if ((status & llvm::APFloat::opOverflow) != 0) return std::nullopt;
  return rounded.bitcastToAPInt().getZExtValue();
}

std::optional<ArgumentSetting> ParseArgumentNumber(std::string_view text) {
  if (const std::optional<int64_t> whole = ParseInteger(text)) {
    const bool is_negative = text.starts_with('-');
    if (is_negative && whole > 0) return std::nullopt;  // It has wrapped.
    const bool is_decimal = text.find_first_of("xX") == std::string_view::npos && (is_negative || whole >= 0);
    return ArgumentSetting{"", static_cast<uint64_t>(*whole),
                           is_decimal ? ArgumentForm::kDecimal : ArgumentForm::kBits};
  }
  // A whole number that is too long is no float.
  if (text.find_first_not_of("-0123456789") == std::string_view::npos) return std::nullopt;
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return ArgumentSetting{"", std::bit_cast<uint64_t>(number), ArgumentForm::kFloat};
}

std::optional<ArgumentSetting> ParseArgumentValue(std::string_view text) {
  if (text.find(':') == std::string_view::npos) return ParseArgumentNumber(text);
  const auto type = std::ranges::find(kValueTypes, TakeUntil(text, ':'), &ValueType::name);
  const std::optional<ArgumentSetting> number = ParseArgumentNumber(text);
  if (type == kValueTypes.end() || !number) return std::nullopt;
  const std::optional<uint64_t> bits = BitsOfArgument(*number, type->size, type->name);
  if (!bits) return std::nullopt;
  return ArgumentSetting{"", *bits, ArgumentForm::kBits, type->size};
}

}  // namespace

ArgumentSetting ParseArgumentSetting(std::string_view text) {
  std::string_view rest = text;
  const std::string_view name = TakeUntil(rest, '=');
  std::optional<ArgumentSetting> setting = ParseArgumentValue(rest);
  if (name.empty() || !setting) {
    throw StatementError(
        fmt::format("'{}' does not set a kernel argument, as 16=64, width=64, scale=1.5 or 24=f64:1.5 does", text));
  }
  setting->name = name;
  return *std::move(setting);
}

std::optional<uint64_t> BitsOfArgument(const ArgumentSetting& setting, uint64_t bytes, std::string_view type) {
  if (setting.form == ArgumentForm::kDecimal && NamesFloat(type))
    return RoundedBits(static_cast<double>(static_cast<int64_t>(setting.value)), bytes, type);
  if (setting.form != ArgumentForm::kFloat) return setting.value;
  if (NamesInteger(type) || type.ends_with('*')) return std::nullopt;
  return RoundedBits(std::bit_cast<double>(setting.value), bytes, type);
}

std::string ArgumentValueText(const ArgumentSetting& setting) {
  if (setting.form == ArgumentForm::kFloat) {
    const std::string digits = fmt::format("{}", std::bit_cast<double>(setting.value));
    return digits.find_first_of(".en") == std::string::npos ? digits + ".0" : digits;
  }
  const std::string whole = std::to_string(static_cast<int64_t>(setting.value));
  return setting.size == 0 ? whole : fmt::format("i{}:{}", 8 * setting.size, whole);
}

}  // namespace wavecnt::inline kernel
