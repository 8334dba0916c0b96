#include "analysis/arguments.h"

#include <algorithm>

#include "support/scan.h"

namespace wavecnt::inline analysis {
namespace {

bool AddArgument(const ArgumentSetting& setting, const KernelMetadata* metadata, ArgumentBytes& bytes) {
  const std::optional<int64_t> offset = ParseInteger(setting.name);
  const bool fits_word = setting.value >> 32 == 0 || static_cast<int64_t>(setting.value) >> 31 == -1;
  std::optional<KernelArgument> argument;
  if (offset) argument = {"", static_cast<uint32_t>(*offset), fits_word ? 4U : 8U};
  for (const KernelArgument& known : metadata == nullptr ? std::vector<KernelArgument>() : metadata->arguments) {
    if (known.name == setting.name || (known.offset == offset && known.size <= 8)) argument = known;
  }
  if (!argument) return false;
  // With no metadata to give its size, it ends with its word.
  const uint32_t size = std::min<uint32_t>(argument->size, argument->offset % 4 == 0 ? 8 : 4 - argument->offset % 4);
  for (uint32_t byte = 0; byte < size; ++byte)
    bytes[argument->offset + byte] = static_cast<uint8_t>(setting.value >> (8 * byte));
  return true;
}

}  // namespace

std::optional<std::string> PlaceArguments(std::vector<ArgumentSetting> settings, const KernelMetadata* metadata,
                                          ArgumentBytes& bytes) {
  // One whose size is not known may run into the next, which must then come later.
  std::ranges::stable_sort(settings, {}, [](const ArgumentSetting& setting) { return ParseInteger(setting.name); });
  std::optional<std::string> absent;
  for (const ArgumentSetting& setting : settings) {
    if (!AddArgument(setting, metadata, bytes) && !absent) absent = setting.name;
  }
  return absent;
}

}  // namespace wavecnt::inline analysis
