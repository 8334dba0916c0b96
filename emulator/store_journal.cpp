#include "emulator/store_journal.h"

#include <algorithm>

#include "emulator/each_lane.h"

namespace wavecnt::inline emulator {

StoreJournal::~StoreJournal() {
  for (const auto& [place, bytes] : overwritten_) std::ranges::copy(bytes, place);
}

void StoreJournal::OnJump(WatchedWave wave, uint32_t at, uint32_t next) {
  if (watcher_ != nullptr) watcher_->OnJump(wave, at, next);
}

void StoreJournal::OnAccess(WatchedWave wave, uint32_t at, const AccessAddresses& where) {
  if (watcher_ != nullptr) watcher_->OnAccess(wave, at, where);
  const RunStep& step = setup_.code.At(at);
  const MemoryStep& memory = *step.memory;
  if (where.global == 0 || memory.action == MemoryAction::kLoad || memory.action == MemoryAction::kLoadToLds) return;
  has_taken_ticket_ = has_taken_ticket_ || (!memory.result.empty() && !step.is_idempotent);
  ForEachLane(where.global, [&](size_t lane) {
    KeepPieceAt(where.address[lane]);
    KeepPieceAt(where.address[lane] + static_cast<uint64_t>(memory.bytes) - 1);
  });
}

void StoreJournal::KeepPieceAt(uint64_t address) {
  constexpr size_t kPieceBytes = 512;
  if (std::exchange(latest_piece_, address / kPieceBytes) == address / kPieceBytes) return;
  const GlobalMemory::Region* region = setup_.memory.RegionAt(address);
  const size_t start = static_cast<size_t>(GlobalMemory::OffsetOf(address)) / kPieceBytes * kPieceBytes;
  if (region == nullptr || start >= region->bytes.size()) return;
  const std::span<uint8_t> piece = region->bytes.subspan(start, std::min(kPieceBytes, region->bytes.size() - start));
  overwritten_.try_emplace(piece.data(), piece.begin(), piece.end());
}

}  // namespace wavecnt::inline emulator
