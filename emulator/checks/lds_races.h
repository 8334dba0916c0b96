// Makes findings of the accesses that the shadow shows to be unordered.
//
// Two writes of different data are a fault at once. A read that races is only in doubt. If the read came first, its
// value has gone on by the time that the write shows the race. So the read is noted, and put in doubt when its
// workgroup is run again. Polls and peeks, which lds_roles.h tells from other reads, are meant to meet writes.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <vector>

#include "emulator/checks/lds_roles.h"
#include "emulator/checks/lds_shadow.h"

namespace wavecnt::inline emulator {

// Where a wave's accesses stand to the last barrier that it has passed.
struct PassedBarrier {
  uint32_t at = kNowhere;
  uint32_t first_after = 0;  // The number of the first access since it was released.
};

// The reads of one wave that a later write may overtake. Numbers count from the workgroup's first access.
struct OvertakenReads {
  Clash clash;
  Stamp write;
  LdsUse write_use = LdsUse::kWrite;
  PassedBarrier barrier;  // Of the wave that writes.
};

class LdsRaces {
 public:
  LdsRaces(const Program& program, size_t bytes, size_t waves, WorkgroupFaults& faults, Rehearser rehearse);

  // `replayed` are those that an earlier run of this workgroup has noted.
  void Start(std::span<const OvertakenReads> replayed);
  std::vector<OvertakenReads> TakeOvertaken();
  uint32_t next_number() const { return shadow_.next_number(); }

  void Begin(const RunStep& step, size_t wave, const OldestInFlight& oldest);
  void Read(const LocalAccess& access, const Payload& read, PayloadTwins& twins);
  // Before the bytes change. Returns whether two of its own lanes may write the same ones.
  bool Write(const LocalAccess& access, const uint8_t* lds, const Payload& data);
  // Around an atomic.
  void BeginUpdate(const LocalAccess& access, const uint8_t* lds);
  void EndUpdate(const LocalAccess& access, const uint8_t* lds);
  // After a write whose lanes may meet. Kernels aim idle lanes at one spare word, so it is a fault only if the value is
  // used.
  void DoubtOverwrittenLanes(const LocalAccess& access, const Payload& data, LocalMemory& lds);

  // The waves whose flags the present access has seen, since this was last asked.
  uint64_t TakeSeenWaves() { return std::exchange(seen_waves_, 0); }

  void Signal(size_t wave, size_t barrier, const OldestInFlight& oldest) { shadow_.Signal(wave, barrier, oldest); }
  void Release(size_t barrier);
  void Pass(size_t wave, size_t barrier, uint32_t at);

 private:
  struct Replayed {
    const OvertakenReads* reads;
    const OvertakenReads* widest;  // Of these and the later ones, those that reach furthest back.
  };

  // The first write that may overtake this read of the byte, or null.
  const OvertakenReads* FindReplayed(uint32_t address, Stamp read) const;
  void DoubtReplayed(const LocalAccess& access, const Payload& read, PayloadTwins& twins);
  DoubtId DoubtOfOvertaken(OvertakenReads reads, Stamp read);
  void Acquire(Stamp source);
  bool Unlocks(const LocalAccess& access) const;
  bool MayMeet(LdsRole role, const Clash& clash) const;
  void ReportClashes();
  void NoteOvertaken(Clash clash);
  Stamp FromStart(Stamp stamp) const;

  const Program& program_;
  WorkgroupFaults& faults_;
  LdsShadow shadow_;
  const RunStep* step_ = nullptr;
  Stamp stamp_;
  LdsUse use_ = LdsUse::kNone;  // Of the present access, for which an unlock counts as an atomic.
  LdsRoles roles_;
  uint64_t seen_waves_ = 0;
  std::vector<uint8_t> before_;  // What each byte held before it last changed.
  Payload before_update_ = {};
  std::vector<Clash> clashes_;
  absl::flat_hash_set<uint32_t> swaps_;  // The instructions so far that could take a lock.
  std::array<uint32_t, kBarrierCount> released_at_ = {};
  std::vector<PassedBarrier> passed_;
  std::vector<OvertakenReads> overtaken_;
  absl::flat_hash_set<std::pair<uint32_t, uint32_t>> overtaken_pairs_;
  absl::flat_hash_map<uint32_t, std::vector<Replayed>> replayed_;  // By byte and reader, in the order of the writes.
  std::vector<uint32_t> replayed_waves_;                           // By byte, a bit for each wave that has such a read.
};

}  // namespace wavecnt::inline emulator
