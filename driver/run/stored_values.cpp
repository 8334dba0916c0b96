#include "driver/run/stored_values.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>

namespace wavecnt::inline driver {
namespace {

constexpr size_t kStoredWordBytes = 4;

// A few units in the last place of a narrow type. For a wide one, what another order of a long sum gives.
double UsualTolerance(const ElementType& type) {
  if (!type.narrow) return type.bytes == sizeof(float) ? 1e-4 : 1e-10;
  return type.narrow == FloatFormat::kF16 ? 0x1p-9 : type.narrow == FloatFormat::kBf16 ? 0x1p-7 : 0x1p-3;
}

// Of the elements at `first`, and at each `step` from there, that lie in a written word that is not 0.
double MedianMagnitude(const StoredValues& stored, const ElementType& type, size_t first, size_t step) {
  const size_t word_bytes = std::max<size_t>(type.bytes, kStoredWordBytes);
  std::vector<double> magnitudes;
  for (size_t at = first; at < stored.before.size(); at += step) {
    const std::span<const uint8_t> word = std::span(stored.before).subspan(at - at % word_bytes, word_bytes);
    const double value = type.Read(&stored.before[at]);
    if (stored.is_written[at] && std::isfinite(value) && std::ranges::max(word) != 0)
      magnitudes.push_back(std::abs(value));
  }
  if (magnitudes.empty()) return 0;
  const auto middle = magnitudes.begin() + static_cast<ptrdiff_t>(magnitudes.size() / 2);
  std::ranges::nth_element(magnitudes, middle);
  return *middle;
}

// Integers read as floats are mostly tiny, or have a half that is 0, and any two of them would be close.
bool LooksLike(const StoredValues& stored, const ElementType& type) {
  const double least = type.narrow == FloatFormat::kF16 ? 0x1p-14 : 0x1p-60;
  const size_t step = std::max<size_t>(type.bytes, kStoredWordBytes);
  for (size_t first = 0; first < step; first += type.bytes) {
    const double median = MedianMagnitude(stored, type, first, step);
    if (median < least || median > 0x1p60) return false;
  }
  return true;
}

std::string StoredValueText(const ElementType& type, const uint8_t* element) {
  if (type.is_float()) return fmt::format("{:.{}g}", type.Read(element), type.bytes == sizeof(double) ? 17 : 7);
  uint64_t bits = 0;
  std::memcpy(&bits, element, type.bytes);
  return fmt::format("{:#x}", bits);
}

// A sum whose terms cancel has an error in proportion to those terms, for which the buffer's usual value stands.
std::optional<ValueDifference> CompareAs(const StoredValues& stored, const ElementType& type, const ValueRules& rules) {
  const double tolerance = rules.tolerance ? *rules.tolerance / 100 : UsualTolerance(type);
  const double usual = type.is_float() ? MedianMagnitude(stored, type, 0, type.bytes) : 0;
  const auto is_close = [&](double a, double b) {
    if (!std::isfinite(a) || !std::isfinite(b)) return std::isnan(a) && std::isnan(b);
    return std::abs(a - b) <= tolerance * std::max({std::abs(a), std::abs(b), usual});
  };
  ValueDifference difference;
  for (size_t at = 0; at < stored.before.size(); at += type.bytes) {
    const uint8_t* before = &stored.before[at];
    const uint8_t* after = &stored.after[at];
    const bool is_equal = std::memcmp(before, after, type.bytes) == 0;
    if (stored.is_written[at] || !is_equal) ++difference.values;
    if (is_equal || (type.is_float() && is_close(type.Read(before), type.Read(after)))) continue;
    if (difference.differing++ > 0) continue;
    difference.first_byte = stored.places[at / StoredValues::kBytes] + static_cast<int64_t>(at % StoredValues::kBytes);
    difference.before = StoredValueText(type, before);
    difference.after = StoredValueText(type, after);
  }
  return difference.differing == 0 ? std::nullopt : std::optional(difference);
}

}  // namespace

std::optional<ValueDifference> CompareStoredValues(const StoredValues& stored, const ValueRules& rules) {
  if (stored.before == stored.after) return std::nullopt;
  if (rules.type != nullptr && rules.type->kind != ElementType::Kind::kOpaque)
    return CompareAs(stored, *rules.type, rules);
  std::optional<ValueDifference> likeliest;
  for (const std::string_view name : {"f64", "f32", "bf16", "f16"}) {
    const ElementType& guess = *FindElementType(name);
    if (!(name == "f64" ? rules.may_be_double : rules.may_be_float) || !LooksLike(stored, guess)) continue;
    std::optional<ValueDifference> difference = CompareAs(stored, guess, rules);
    if (!difference) return std::nullopt;
    difference->after += fmt::format(", if they are {}", name);
    if (!likeliest) likeliest = std::move(difference);
  }
  return likeliest ? likeliest : CompareAs(stored, *FindElementType("u32"), rules);
}

}  // namespace wavecnt::inline driver
