// What one thread of a pass keeps of global memory, for all the workgroups that it runs.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <map>
#include <tuple>
#include <vector>

#include "analysis/signal_reads.h"
#include "emulator/checks/faults.h"
#include "emulator/hand_offs/global_shadow.h"
#include "emulator/limits.h"
#include "emulator/setup.h"

namespace wavecnt::inline emulator {

// Thrown when what the pass has left out proves to matter. The launch then says so, and the next pass follows it.
struct PassMustRestart {};

// A read that a later write may overtake. Its value has gone on by then, so it is put in doubt in another pass.
struct OvertakenGlobalRead {
  std::vector<std::pair<uint64_t, uint32_t>> pieces;  // Addresses and sizes.
  uint32_t write_at = 0;
  LoggedFault fault;
};
// By the read's workgroup, wave and number.
using OvertakenGlobalReads = std::multimap<std::tuple<uint64_t, uint16_t, uint32_t>, OvertakenGlobalRead>;

class LaunchAccesses {
 public:
  // `replayed` may be null.
  LaunchAccesses(LaunchSetup& setup, bool serves_stale, const OvertakenGlobalReads* replayed);

  const Visibility& visibility() const { return visibility_; }
  bool serves_stale() const { return serves_stale_; }
  const OvertakenGlobalReads* replayed() const { return replayed_; }
  GlobalShadow& shadow() { return shadow_; }
  const ReadUse& UseOf(const RunStep& read) { return signals_.Of(read.at); }

  // Whether accesses to its region are followed. Throws PassMustRestart.
  bool Watches(uint64_t address, bool is_written) {
    const uint64_t region = (address >> GlobalMemory::kSlotBits) - GlobalMemory::kFirstSlot;
    return region < regions_.size() && (regions_[region] == Region::kWatched || StartsToWatch(region, is_written));
  }
  // Whether any wave could see a write as a flag.
  bool HasObservers();
  // Most atomics order nothing, and to follow what each tells can take far longer than the run. So they are followed
  // only once two accesses have seemed to race without them.
  bool follows_atomics() const { return follows_atomics_; }
  // The same, where a wave has seen one.
  bool FollowsAtomic();
  // Throws PassMustRestart if an atomic that was not followed may order them.
  void NoteRace();
  // Adds what another knows, and counts the work.
  void Join(Knowledge& into, const Knowledge& from);

  // What the atomics on a word tell that came before its last write: a release sequence.
  Knowledge& SequenceAt(uint64_t address) { return sequences_[address]; }
  const Knowledge* FindSequence(uint64_t address) const;
  void EndSequence(uint64_t address) { sequences_.erase(address); }

  uint64_t NextMoment() { return ++moment_; }
  void NoteWriteback(uint64_t workgroup) { written_back_at_[workgroup] = NextMoment(); }
  bool IsWrittenBack(const AccessRecord& write) const;

  // Null if enough are kept of that pair of instructions. It has no pieces if it is new.
  OvertakenGlobalRead* KeepOvertaken(const GlobalStamp& read, const GlobalStamp& write);
  OvertakenGlobalReads TakeOvertaken() { return std::move(overtaken_); }

  // Why nothing more can be checked, or empty.
  std::string_view ObstacleToChecks();

 private:
  enum class Region : uint8_t { kUntouched, kRead, kWatched };

  bool StartsToWatch(size_t region, bool is_written);

  LaunchSetup& setup_;
  Visibility visibility_;
  SignalReads signals_;
  bool serves_stale_;
  const OvertakenGlobalReads* replayed_;
  std::vector<Region> regions_;
  GlobalShadow shadow_;
  std::optional<bool> has_observers_;
  bool follows_atomics_;
  bool has_skipped_atomic_ = false;
  int64_t join_work_left_ = RunLimits::kSpareJoinWork;
  std::string_view obstacle_;
  absl::flat_hash_map<uint64_t, Knowledge> sequences_;
  uint64_t moment_ = 0;
  absl::flat_hash_map<uint64_t, uint64_t> written_back_at_;  // By workgroup.
  OvertakenGlobalReads overtaken_;
  absl::flat_hash_map<std::pair<uint32_t, uint32_t>, size_t> overtaken_counts_;
};

}  // namespace wavecnt::inline emulator
