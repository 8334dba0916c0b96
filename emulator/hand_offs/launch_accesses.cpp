#include "emulator/hand_offs/launch_accesses.h"

#include <algorithm>
#include <utility>

namespace wavecnt::inline emulator {

LaunchAccesses::LaunchAccesses(LaunchSetup& setup, bool serves_stale, const OvertakenGlobalReads* replayed)
    : setup_(setup),
      visibility_(setup.target, ResidenceOf(setup.program, setup.kernel())),
      signals_(setup.program),
      serves_stale_(serves_stale),
      replayed_(replayed),
      shadow_(serves_stale),
      follows_atomics_(setup.follows_atomics) {
  for (const std::atomic<bool>& is_written : setup.written_regions)
    regions_.push_back(is_written ? Region::kWatched : Region::kUntouched);
}

bool LaunchAccesses::StartsToWatch(size_t region, bool is_written) {
  const Region before = std::exchange(regions_[region], is_written ? Region::kWatched : Region::kRead);
  if (!is_written) return false;
  setup_.written_regions[region] = true;
  if (before == Region::kRead) throw PassMustRestart();
  return true;
}

bool LaunchAccesses::HasObservers() {
  const Program& program = setup_.program;
  const auto may_observe = [&](const Operation& op) {
    return ReadsGlobalMemory(op) && visibility_.MayBeAtomic(Separation::kWave, op);
  };
  const auto has_observer = [&](const Function& function) {
    return (function.callable || &function == &setup_.kernel()) &&
           (program.HasOperation(function, may_observe) || !FindPolls(program, function, signals_).empty());
  };
  if (!has_observers_) has_observers_ = std::ranges::any_of(program.functions, has_observer);
  return *has_observers_;
}

bool LaunchAccesses::FollowsAtomic() {
  has_skipped_atomic_ = !follows_atomics_;
  return follows_atomics_;
}

void LaunchAccesses::NoteRace() {
  if (!has_skipped_atomic_) return;
  setup_.follows_atomics = true;
  throw PassMustRestart();
}

void LaunchAccesses::Join(Knowledge& into, const Knowledge& from) {
  join_work_left_ += RunLimits::kWorkOfJoin - into.Join(from);
}

const Knowledge* LaunchAccesses::FindSequence(uint64_t address) const {
  const auto found = sequences_.find(address);
  return found == sequences_.end() ? nullptr : &found->second;
}

bool LaunchAccesses::IsWrittenBack(const AccessRecord& write) const {
  const auto found = written_back_at_.find(write.stamp.workgroup);
  return found != written_back_at_.end() && write.tidings != nullptr && found->second > write.tidings->moment;
}

OvertakenGlobalRead* LaunchAccesses::KeepOvertaken(const GlobalStamp& read, const GlobalStamp& write) {
  if (overtaken_counts_[{read.step->at, write.step->at}]++ >= RunLimits::kOvertakenGlobalPieces) return nullptr;
  const std::tuple key(read.workgroup, read.wave, read.number);
  for (auto [kept, end] = overtaken_.equal_range(key); kept != end; ++kept) {
    if (kept->second.write_at == write.step->at) return &kept->second;
  }
  return &overtaken_.emplace(key, OvertakenGlobalRead{{}, write.step->at, {}})->second;
}

std::string_view LaunchAccesses::ObstacleToChecks() {
  constexpr uint64_t kUsualSequenceBytes = 1024;
  if (!obstacle_.empty()) return obstacle_;
  if (shadow_.bytes_held() + kUsualSequenceBytes * sequences_.size() > RunLimits::kGlobalShadowBytes)
    obstacle_ = "the kernel writes more than can be kept track of";
  if (join_work_left_ < 0) obstacle_ = "its flags and atomics link more workgroups than can be followed";
  return obstacle_;
}

}  // namespace wavecnt::inline emulator
