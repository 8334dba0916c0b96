#include "emulator/hand_offs/launch_accesses.h"

#include <algorithm>

#include "emulator/limits.h"

namespace wavecnt::inline emulator {

LaunchAccesses::LaunchAccesses(LaunchSetup& setup, bool serves_stale, const OvertakenGlobalReads* replayed)
    : setup_(setup),
      visibility_(setup.target, ResidenceOf(setup.program, setup.kernel())),
      signals_(setup.program),
      serves_stale_(serves_stale),
      replayed_(replayed),
      shadow_(serves_stale) {
  for (const std::atomic<bool>& is_written : setup.written_regions)
    regions_.push_back(is_written ? Region::kWatched : Region::kUntouched);
}

bool LaunchAccesses::Watches(uint64_t address, uint32_t bytes, bool is_written) {
  const GlobalMemory::Region* region = setup_.memory.RegionAt(address);
  if (region == nullptr) return false;
  const auto index = static_cast<size_t>(region - setup_.memory.regions().data());
  Region& state = regions_[index];
  if (state != Region::kWatched && !is_written) {
    state = Region::kRead;
    return false;
  }
  const auto offset = static_cast<uint64_t>(GlobalMemory::OffsetOf(address));
  if (!region->made_up_argument && (offset >= region->bytes.size() || bytes > region->bytes.size() - offset))
    return false;
  if (state == Region::kWatched) return true;
  setup_.written_regions[index] = true;
  if (std::exchange(state, Region::kWatched) == Region::kRead) throw RegionProvesWritten();
  return true;
}

bool LaunchAccesses::HasObservers() {
  const Program& program = setup_.program;
  const auto observes = [&](uint32_t at) {
    const Operation& op = program.op(at);
    return ReadsGlobalMemory(op) &&
           (op.Has(Trait::kAtomic) || op.scope != Scope::kNone || op.is_non_temporal || signals_.Polls(at));
  };
  const auto has_observer = [&](const Function& function) {
    if (!function.callable && &function != &setup_.kernel()) return false;
    return std::ranges::any_of(function.blocks, [&](const Block& block) {
      for (uint32_t at = block.begin; at < block.end; ++at) {
        if (observes(at)) return true;
      }
      return false;
    });
  };
  if (!has_observers_) has_observers_ = std::ranges::any_of(program.functions, has_observer);
  return *has_observers_;
}

const Knowledge* LaunchAccesses::FindSequence(uint64_t address) const {
  const auto found = sequences_.find(address);
  return found == sequences_.end() ? nullptr : &found->second;
}

bool LaunchAccesses::IsWrittenBack(const AccessRecord& write) const {
  const auto found = written_back_at_.find(write.stamp.workgroup);
  return found != written_back_at_.end() && found->second > write.moment;
}

OvertakenGlobalRead* LaunchAccesses::KeepOvertaken(const GlobalStamp& read, const GlobalStamp& write) {
  if (overtaken_counts_[{read.step->at, write.step->at}]++ >= RunLimits::kOvertakenGlobalPieces) return nullptr;
  const std::tuple key(read.workgroup, read.wave, read.number);
  for (auto [kept, end] = overtaken_.equal_range(key); kept != end; ++kept) {
    if (kept->second.write_at == write.step->at) return &kept->second;
  }
  return &overtaken_.emplace(key, OvertakenGlobalRead{{}, write.step->at, {}})->second;
}

bool LaunchAccesses::StayWithinLimit() {
  constexpr uint64_t kUsualSequenceBytes = 1024;
  if (shadow_.bytes_held() + kUsualSequenceBytes * sequences_.size() <= RunLimits::kGlobalShadowBytes) return false;
  shadow_.Forget();
  sequences_ = {};
  return true;
}

}  // namespace wavecnt::inline emulator
