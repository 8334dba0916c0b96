// Who has last touched each part of LDS, and which of those accesses each wave knows to be complete.
//
// The accesses of a workgroup are numbered in the order of their issue. A wave knows, for each wave and each of its
// queues, a number below which all are complete. It learns that of its own from waits, and of the others from barriers
// and flags, where it learns what the flag's writers knew. An access that meets one which it does not know of races
// with it, whatever the schedule was.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <memory>
#include <vector>

#include "emulator/memory/local_memory.h"
#include "models/barriers.h"

namespace wavecnt::inline emulator {

// For each of a wave's queues, the number of its oldest access that is in flight, or else of the next to come.
using OldestInFlight = std::array<uint32_t, kLdsQueues>;

// One access, in one word.
struct Stamp {
  static constexpr size_t kSlotsOfWave = 8;
  static Stamp Of(uint32_t number, uint32_t at, size_t wave, size_t queue) {
    return {uint64_t{number} << 32 | uint64_t{at} << 8 | (wave * kSlotsOfWave + queue)};
  }

  uint32_t number() const { return static_cast<uint32_t>(bits >> 32); }
  uint32_t at() const { return static_cast<uint32_t>(bits) >> 8; }
  size_t slot() const { return bits & 255; }
  size_t wave() const { return slot() / kSlotsOfWave; }
  size_t queue() const { return slot() % kSlotsOfWave; }

  uint64_t bits = 0;
};
static_assert(kMaxInstructions < 1 << 24);

struct Clash {
  size_t lane = 0;
  uint32_t address = 0;
  uint32_t bytes = 0;
  Stamp earlier;
  LdsUse earlier_use = LdsUse::kRead;
  uint32_t first_unknown = 0;  // The later wave knows of none from this number on, in the earlier one's queue.
};

class LdsShadow {
 public:
  LdsShadow(size_t bytes, size_t waves);

  // For another workgroup.
  void Start();
  uint32_t first_number() const { return first_number_; }
  uint32_t next_number() const { return next_number_; }
  Stamp LastAtomic(size_t wave, uint32_t address) const {
    return atomics_.by_wave[wave].empty() ? Stamp() : atomics_.by_wave[wave][address >> granule_bits_];
  }

  // Numbers an instruction's access, which may have several parts.
  Stamp Begin(const RunStep& step, size_t wave, const OldestInFlight& oldest);
  // These add to `clashes`. A write comes before its bytes change.
  void Read(Stamp stamp, const LocalAccess& access, std::vector<Clash>& clashes);
  // Returns whether the instruction has written some bytes twice.
  bool Write(Stamp stamp, const LocalAccess& access, const uint8_t* lds, const Payload& data,
             std::vector<Clash>& clashes);
  void MeetAtomic(const LocalAccess& access, std::vector<Clash>& clashes);
  void RecordAtomic(Stamp stamp, const LocalAccess& access);
  // Whether the last plain write to this address found it unset.
  bool WasUnset(uint32_t address) const { return was_unset_[address / 4] != 0; }

  void Signal(size_t wave, size_t barrier, const OldestInFlight& oldest);
  void Release(size_t barrier) { released_[barrier] = carried_[barrier]; }
  void Pass(size_t wave, size_t barrier);

  // After Begin: the last write and the last atomics to these bytes, of which the wave does not know.
  std::vector<Stamp> UnknownSources(const LocalAccess& access);
  // LDS takes a wave's accesses in order, so one that sets a flag or a counter hands on all those before it.
  void Acquire(size_t wave, Stamp source);

 private:
  using Knowledge = std::array<uint32_t, 256>;  // By slot.
  using Stamps = std::vector<Stamp>;            // By granule.

  // For each wave, its last access of one kind to each granule.
  struct Accesses {
    std::vector<Stamps> by_wave;
    Knowledge latest = {};  // The number of the last in each slot.
  };

  // What a wave knew as it wrote, in case another takes that write for a flag.
  struct Handover {
    uint32_t number;
    OldestInFlight oldest;
    std::shared_ptr<const Knowledge> known;
  };
  struct Handovers {
    std::deque<Handover> latest;
    bool has_learnt = true;  // Since the last of them.
  };

  void KeepHandover(size_t wave, const OldestInFlight& oldest);
  void Learn(Knowledge& knowledge, const Knowledge& told) const;
  void SetOwn(Knowledge& knowledge, size_t wave, const OldestInFlight& oldest) const;
  bool IsOrdered(Stamp stamp) const { return stamp.number() < ordered_[stamp.slot()]; }
  // The waves that have an access of that kind of which the present one does not know.
  uint32_t UnknownWaves(const Knowledge& latest) const;
  void FitGranules(const LocalAccess& access);
  template <typename Visit>
  void ForEachGranule(const LocalAccess& access, const Visit& visit) const;
  Stamp* Record(Accesses& accesses, Stamp stamp);
  void AddClash(size_t lane, size_t granule, Stamp earlier, LdsUse use, std::vector<Clash>& clashes) const;
  void FindClashes(const Accesses& accesses, LdsUse use, const LocalAccess& access, std::vector<Clash>& clashes) const;
  bool HasKnownCopy(size_t granule) const;

  size_t bytes_;
  size_t waves_;
  uint32_t granule_bits_ = 2;  // Granules shrink to fit the smallest access so far.
  uint32_t first_number_ = 1;
  uint32_t next_number_ = 1;
  Stamps writes_;
  std::vector<uint8_t> was_unset_;  // By dword.
  Knowledge latest_writes_ = {};
  Accesses reads_;
  Accesses copies_;  // Stores of the value that a racing store has just left.
  Accesses atomics_;
  std::vector<Knowledge> known_;
  Knowledge ordered_ = {};  // What the present access is ordered after.
  std::array<Knowledge, kBarrierCount> carried_ = {};
  std::array<Knowledge, kBarrierCount> released_ = {};
  std::vector<Handovers> handovers_;  // By wave.
};

}  // namespace wavecnt::inline emulator
