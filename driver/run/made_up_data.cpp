#include "driver/run/made_up_data.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <numeric>

#include "support/random.h"

namespace wavecnt::inline driver {
namespace {

constexpr std::string_view kMadeUpPrefix = "made-up:";
constexpr auto kMadeUpKinds = std::to_array<std::string_view>({"floats", "mixed", "integers", "ascending", "zeros"});

constexpr size_t kWordsOfPage = MadeUpMemory::kPageBytes / sizeof(uint32_t);
constexpr size_t kStartsOfPage = 4093;
constexpr uint32_t kSignsOfHalves = 0x80008000;

uint32_t PositiveFloats(uint64_t random) {
  constexpr uint32_t kLeast = 0x3c00;
  constexpr uint32_t kCount = 0x3f80 - kLeast;
  const auto half = [](uint64_t bits) { return kLeast + static_cast<uint32_t>((bits & 0xffff) * kCount >> 16); };
  return half(random) << 16 | half(random >> 16);
}

uint32_t MixedFloats(uint64_t random) {
  return random >> 61 == 0 ? 0 : PositiveFloats(random) | (static_cast<uint32_t>(random >> 32) << 15 & kSignsOfHalves);
}

// Each page is a stretch of one table, since to draw every word anew would take as long as the run.
const std::vector<uint32_t>& TableOf(MadeUpData kind) {
  const auto table = [](uint32_t (*word)(uint64_t)) {
    std::vector<uint32_t> words(kStartsOfPage + kWordsOfPage);
    for (size_t index = 0; index < words.size(); ++index) words[index] = word(Mix(index + 1));
    return words;
  };
  static const std::array kTables = {table(PositiveFloats), table(MixedFloats),
                                     table([](uint64_t random) { return static_cast<uint32_t>(random & 15); })};
  return kTables[Index(kind)];
}

void FillMadeUpPage(MadeUpData kind, MadeUpMemory::Place place, std::span<uint8_t> bytes) {
  constexpr size_t kWordsOfWave = 64;
  const auto [pointer, page] = place;
  std::array<uint32_t, kWordsOfPage> words = {};
  if (kind < MadeUpData::kAscending) {
    const size_t start = Mix((uint64_t{pointer + 1} << 40) + static_cast<uint64_t>(page)) % kStartsOfPage;
    std::copy_n(&TableOf(kind)[start], words.size(), words.begin());
  } else if (kind == MadeUpData::kAscending && page >= 0) {
    std::iota(words.begin(), words.end(), static_cast<uint32_t>(static_cast<uint64_t>(page) * kWordsOfPage));
  }
  // So one wave takes a branch on its data for no lane, and the next for some.
  for (size_t index = 0; kind == MadeUpData::kMixed && page == 0 && index < kWordsOfWave; ++index)
    words[index] |= kSignsOfHalves;
  std::memcpy(bytes.data(), words.data(), bytes.size());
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
    FillMadeUpPage(by_offset.at(place.first), place, bytes);
  };
  return memory;
}

}  // namespace wavecnt::inline driver
