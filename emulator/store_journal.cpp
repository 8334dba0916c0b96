#include "emulator/store_journal.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "emulator/each_lane.h"
#include "emulator/watched_launch.h"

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
  if (where.global == 0) return;
  NoteIfOutside(at, where.address[static_cast<size_t>(std::bit_width(where.global) - 1)]);
  if (memory.action == MemoryAction::kLoad || memory.action == MemoryAction::kLoadToLds) return;
  if (!memory.result.empty() && !step.is_idempotent) {
    has_taken_ticket_ = true;
    if (setup_.memory.RegionAt(where.address[FirstLaneOf(where.global)]) == nullptr)
      throw UnfinishedRun{at, "the counter of this atomic has no buffer; give it one, as zeros:4 is"};
  }
  ForEachLane(where.global, [&](size_t lane) {
    KeepPieceAt(where.address[lane]);
    KeepPieceAt(where.address[lane] + static_cast<uint64_t>(memory.bytes) - 1);
  });
}

// Only where it starts counts, since compilers widen a scalar load past the end of an array.
void StoreJournal::NoteIfOutside(uint32_t at, uint64_t address) {
  const GlobalMemory::Region* region = setup_.memory.RegionAt(address);
  if (overrun_ || region == nullptr || setup_.memory.Holds(address, 1) ||
      address < GlobalMemory::AddressOfRegion(LaunchSetup::kFirstBufferRegion) - GlobalMemory::kStartInSlot)
    return;
  overrun_ = {
      .rule = Rule::kOutOfBounds,
      .instruction = at,
      .message = fmt::format("offset {} is outside buffer {}, whose size is {}; what lies there is taken to be 0",
                             GlobalMemory::OffsetOf(address), region->name, region->bytes.size())};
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
