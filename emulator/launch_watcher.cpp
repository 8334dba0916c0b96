#include "emulator/launch_watcher.h"

#include <fmt/core.h>

#include <bit>

#include "emulator/each_lane.h"
#include "emulator/watched_launch.h"

namespace wavecnt::inline emulator {

void LaunchWatcher::OnJump(WatchedWave wave, uint32_t at, uint32_t next) {
  if (watcher_ != nullptr) watcher_->OnJump(wave, at, next);
}

void LaunchWatcher::OnAccess(WatchedWave wave, uint32_t at, const AccessAddresses& where) {
  if (watcher_ != nullptr) watcher_->OnAccess(wave, at, where);
  const RunStep& step = setup_.code.At(at);
  const MemoryStep& memory = *step.memory;
  if (where.global == 0) return;
  NoteIfOutside(at, where.address[static_cast<size_t>(std::bit_width(where.global) - 1)]);
  if (memory.action != MemoryAction::kAtomic || memory.result.empty() || step.is_idempotent) return;
  has_taken_ticket_ = true;
  if (setup_.memory.RegionAt(where.address[FirstLaneOf(where.global)]) == nullptr)
    throw UnfinishedRun{at, "the counter of this atomic has no buffer; give it one, as zeros:4 is"};
}

// Only where it starts counts, since compilers widen a scalar load past the end of an array.
void LaunchWatcher::NoteIfOutside(uint32_t at, uint64_t address) {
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

}  // namespace wavecnt::inline emulator
