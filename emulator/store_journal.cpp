#include "emulator/store_journal.h"

#include <algorithm>
#include <utility>

namespace wavecnt::inline emulator {

StoreJournal::~StoreJournal() {
  for (const auto& [place, bytes] : overwritten_) std::ranges::copy(bytes, place);
}

void StoreJournal::KeepPieceAt(uint64_t address) {
  constexpr size_t kPieceBytes = 512;
  if (std::exchange(latest_piece_, address / kPieceBytes) == address / kPieceBytes) return;
  const GlobalMemory::Region* region = memory_.RegionAt(address);
  const size_t start = static_cast<size_t>(GlobalMemory::OffsetOf(address)) / kPieceBytes * kPieceBytes;
  if (region == nullptr || start >= region->bytes.size()) return;
  const std::span<uint8_t> piece = region->bytes.subspan(start, std::min(kPieceBytes, region->bytes.size() - start));
  overwritten_.try_emplace(piece.data(), piece.begin(), piece.end());
}

}  // namespace wavecnt::inline emulator
