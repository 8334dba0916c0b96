#include "analysis/arguments.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "kernel/argument_values.h"
#include "support/scan.h"

namespace wavecnt::inline analysis {
namespace {

constexpr uint32_t kLargestScalar = 8;
// No argument is aligned to more than this, but for vectors, so a shorter gap before one is its padding.
constexpr uint32_t kMostPadding = 8;

// The bytes that a setting is for. Where it is for none, `reason` says why.
struct ArgumentSlot {
  uint64_t offset = 0;
  uint64_t size = 0;
  std::string_view type = {};
  std::string reason = {};
};

// As a number with a sign, or without.
bool FitsInBytes(uint64_t value, uint64_t bytes) {
  return bytes >= 8 || value >> (8 * bytes) == 0 || static_cast<int64_t>(value) >> (8 * bytes - 1) == -1;
}

// Where nothing gives its size, a value ends with its word, or takes two words if it needs them.
ArgumentSlot UnsizedSlot(uint64_t offset, const ArgumentSetting& setting, uint64_t end) {
  const bool fits_word = setting.form == ArgumentSetting::Form::kFloat || FitsInBytes(setting.value, 4);
  const uint64_t size = setting.size != 0 ? setting.size : offset % 4 != 0 ? 4 - offset % 4 : fits_word ? 4 : 8;
  return {offset, std::min(size, end - offset)};
}

uint64_t EndOfArgument(const KernelArgument& argument) { return uint64_t{argument.offset} + argument.size; }

bool IsSecondOfPair(uint64_t offset, const ArgumentSetting& setting, const KernelArgument& argument) {
  return setting.follows_word && offset == argument.offset + 4 && argument.kind == "by_value";
}

ArgumentSlot SlotAtOffset(uint64_t offset, const ArgumentSetting& setting, const KernelMetadata& metadata) {
  uint64_t end = metadata.argument_bytes.value_or(0);
  uint64_t end_before = 0;
  const KernelArgument* next = nullptr;
  for (const KernelArgument& argument : metadata.arguments) {
    end = std::max(end, EndOfArgument(argument));
    if (argument.offset > offset) {
      if (next == nullptr || argument.offset < next->offset) next = &argument;
    } else if (offset >= EndOfArgument(argument)) {
      end_before = std::max(end_before, EndOfArgument(argument));
    } else if (argument.size > kLargestScalar || IsSecondOfPair(offset, setting, argument)) {
      return UnsizedSlot(offset, setting, EndOfArgument(argument));  // The metadata does not list a struct's fields.
    } else if (offset == argument.offset) {
      return {offset, argument.size, argument.type};
    } else {
      return {.reason = fmt::format(
                  "has no argument that starts there; it is inside {}, which has {} bytes from offset {}",
                  argument.name.empty() ? "one" : "'" + argument.name + "'", argument.size, argument.offset)};
    }
  }
  if (!metadata.argument_bytes && metadata.arguments.empty()) return UnsizedSlot(offset, setting, UINT32_MAX);
  if (offset >= end) return {.reason = fmt::format("has only {} bytes of arguments", end)};
  if (next != nullptr && next->offset - end_before < std::min(next->size, kMostPadding))
    return {.reason = fmt::format("has only padding there, before the argument at offset {}", next->offset)};
  return UnsizedSlot(offset, setting, next == nullptr ? end : next->offset);
}

ArgumentSlot SlotOf(const ArgumentSetting& setting, const KernelMetadata* metadata) {
  if (const std::optional<int64_t> number = ParseInteger(setting.name)) {
    if (*number < 0 || *number > INT32_MAX) return {.reason = "can have no argument at that offset"};
    const auto offset = static_cast<uint64_t>(*number);
    return metadata == nullptr ? UnsizedSlot(offset, setting, UINT32_MAX) : SlotAtOffset(offset, setting, *metadata);
  }
  for (size_t index = 0; metadata != nullptr && index < metadata->arguments.size(); ++index) {
    const KernelArgument& argument = metadata->arguments[index];
    if (argument.name == setting.name && argument.size > 0)
      return {argument.offset, std::min(argument.size, kLargestScalar), argument.type};
  }
  return {.reason = fmt::format(
              "has no argument '{}' in its metadata; give its byte offset, or choose a kernel with --kernel",
              setting.name)};
}

std::optional<uint64_t> BitsInSlot(const ArgumentSetting& setting, const ArgumentSlot& slot) {
  const std::optional<uint64_t> bits = BitsOfArgument(setting, slot.size, slot.type);
  return bits && setting.size <= slot.size && FitsInBytes(*bits, slot.size) ? bits : std::nullopt;
}

}  // namespace

void MarkFollowingWords(std::vector<ArgumentSetting>& settings) {
  std::set<int64_t> word_ends;
  for (const ArgumentSetting& setting : settings) {
    const std::optional<int64_t> offset = ParseInteger(setting.name);
    const bool is_word =
        setting.form != ArgumentSetting::Form::kFloat && setting.size <= 4 && FitsInBytes(setting.value, 4);
    if (offset && *offset <= INT32_MAX && is_word) word_ends.insert(*offset + 4);
  }
  for (ArgumentSetting& setting : settings)
    setting.follows_word = word_ends.contains(ParseInteger(setting.name).value_or(-1));
}

std::optional<ArgumentMisfit> MisfitOf(const ArgumentSetting& setting, const std::string& kernel,
                                       const KernelMetadata* metadata) {
  using enum ArgumentMisfit::Kind;
  const ArgumentSlot slot = SlotOf(setting, metadata);
  const std::string subject = fmt::format("{}={}: {}", setting.name, ArgumentValueText(setting), kernel);
  if (!slot.reason.empty())
    return ArgumentMisfit{ParseInteger(setting.name) ? kNoSuchOffset : kNoSuchName, setting.name,
                          subject + " " + slot.reason};
  if (BitsInSlot(setting, slot)) return std::nullopt;
  if (setting.form == ArgumentSetting::Form::kFloat && !slot.type.empty()) {
    return ArgumentMisfit{kValueTooLarge, setting.name,
                          fmt::format("{} takes {} there, which cannot hold the value", subject, slot.type)};
  }
  return ArgumentMisfit{kValueTooLarge, setting.name,
                        fmt::format("{} has {} byte{} for that argument, which cannot hold the value", subject,
                                    slot.size, slot.size == 1 ? "" : "s")};
}

void PutArgument(uint32_t offset, uint64_t size, uint64_t value, ArgumentBytes& bytes) {
  for (uint32_t byte = 0; byte < std::min<uint64_t>(size, sizeof(value)); ++byte)
    bytes[offset + byte] = static_cast<uint8_t>(value >> 8 * byte);
}

std::optional<std::string> PlaceArguments(std::vector<ArgumentSetting> settings, const KernelMetadata* metadata,
                                          ArgumentBytes& bytes) {
  // One whose size is not known may run into the next, which must then come later.
  std::ranges::stable_sort(settings, {}, [](const ArgumentSetting& setting) { return ParseInteger(setting.name); });
  std::optional<std::string> absent;
  for (const ArgumentSetting& setting : settings) {
    const ArgumentSlot slot = SlotOf(setting, metadata);
    if (!slot.reason.empty() && !ParseInteger(setting.name) && !absent) absent = setting.name;
    const std::optional<uint64_t> bits = slot.reason.empty() ? BitsInSlot(setting, slot) : std::nullopt;
    if (bits) PutArgument(static_cast<uint32_t>(slot.offset), slot.size, *bits, bytes);
  }
  return absent;
}

}  // namespace wavecnt::inline analysis
