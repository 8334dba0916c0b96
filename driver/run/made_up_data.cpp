#include "driver/run/made_up_data.h"

#include <fmt/format.h>

#include <cstring>

#include "support/random.h"

namespace wavecnt::inline driver {
namespace {

constexpr std::string_view kMadeUpPrefix = "made-up:";
constexpr auto kMadeUpKinds = std::to_array<std::string_view>({"floats", "mixed", "integers", "ascending"});

uint32_t PositiveFloats(uint64_t random) {
  constexpr uint32_t kLeast = 0x3c00;
  constexpr uint32_t kCount = 0x3f80 - kLeast;
  const auto half = [](uint64_t bits) { return kLeast + static_cast<uint32_t>((bits & 0xffff) * kCount >> 16); };
  return half(random) << 16 | half(random >> 16);
}

// So one wave takes a branch on its data for no lane, and the next for some.
uint32_t MixedFloats(uint64_t random, int64_t word) {
  constexpr uint32_t kSigns = 0x80008000;
  constexpr int64_t kWordsOfWave = 64;
  if (word >= 0 && word < kWordsOfWave) return PositiveFloats(random) | kSigns;
  return random >> 61 == 0 ? 0 : PositiveFloats(random) | (static_cast<uint32_t>(random >> 32) << 15 & kSigns);
}

uint32_t MadeUpWord(MadeUpData kind, uint32_t pointer, int64_t word) {
  const uint64_t random = Mix((uint64_t{pointer + 1} << 40) + static_cast<uint64_t>(word));
  switch (kind) {
    case MadeUpData::kFloats:
      return PositiveFloats(random);
    case MadeUpData::kMixed:
      return MixedFloats(random, word);
    case MadeUpData::kIntegers:
      return random & 15;
    case MadeUpData::kAscending:
      break;
  }
  return static_cast<uint32_t>(std::max<int64_t>(word, 0));
}

}  // namespace

std::optional<MadeUpData> ParseMadeUpSource(std::string_view source) {
  if (!source.starts_with(kMadeUpPrefix)) return std::nullopt;
  const auto* found = std::ranges::find(kMadeUpKinds, source.substr(kMadeUpPrefix.size()));
  if (found != kMadeUpKinds.end()) return static_cast<MadeUpData>(found - kMadeUpKinds.begin());
  throw StatementError(
      fmt::format("'{}' names no kind of made-up data; there are {}", source, fmt::join(kMadeUpKinds, ", ")));
}

std::string SourceOfMadeUpData(MadeUpData kind) {
  return fmt::format("{}{}", kMadeUpPrefix, kMadeUpKinds[Index(kind)]);
}

MadeUpMemory MemoryOf(std::map<uint32_t, MadeUpData> kinds) {
  MadeUpMemory memory;
  for (const auto& [offset, kind] : kinds) memory.argument_offsets.push_back(offset);
  memory.fill = [by_offset = std::move(kinds)](MadeUpMemory::Place place, std::span<uint8_t> bytes) {
    const MadeUpData kind = by_offset.at(place.first);
    const auto words = static_cast<int64_t>(bytes.size() / sizeof(uint32_t));
    for (int64_t index = 0; index < words; ++index) {
      const uint32_t word = MadeUpWord(kind, place.first, place.second * words + index);
      std::memcpy(bytes.data() + sizeof(word) * static_cast<size_t>(index), &word, sizeof(word));
    }
  };
  return memory;
}

}  // namespace wavecnt::inline driver
