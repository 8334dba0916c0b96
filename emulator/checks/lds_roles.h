// Tells the accesses by which waves signal to one another from those that race.
//
// An atomic load is a plain one to the hardware, so only what a wave does with the value can tell. The wave is
// rehearsed from the access on, with other values that the bytes might have held:
//
//   while (flag == 0) {}                       with the old value it would spin for ever: a poll
//   if (table[h] == -1) atomicCAS(...)         with the old value it would swap that very word: a peek
//   if (atomicAdd(&done, 1) == waves - 1)      with the old value it would go another way: an arrival
//   while (keys[i] != key) ++i;                with any value it goes on to other bytes: data
#pragma once

#include <absl/container/flat_hash_map.h>

#include <functional>
#include <optional>

#include "emulator/memory/local_memory.h"

namespace wavecnt::inline emulator {

enum class LdsRole : uint8_t {
  kData,
  kPoll,     // It may meet writes, and what their waves did before them is ordered before what follows it.
  kPeek,     // It may meet atomics, and orders nothing.
  kArrival,  // An atomic that orders as a poll does.
};

// An access that a wave is about to make, and what a rehearsal puts in its bytes.
struct RehearsalCue {
  const RunStep& step;
  size_t wave;
  const LocalAccess& access;
  size_t lane;                     // The one that is watched.
  const uint8_t* bytes = nullptr;  // By address. With neither of these, they stay as they are.
  std::optional<uint8_t> fill = {};
};

// What the lane did in a rehearsal.
struct RehearsedCourse {
  enum class End : uint8_t {
    kGoesOn,
    kSpins,    // It came back to the bytes with the whole wave as it was before.
    kIdles,    // It kept coming back to them, and touched nothing else.
    kChecks,   // It came to an atomic on them that does no harm if the value was stale.
    kRetries,  // Its atomic came round again, and then it went on.
  };

  End end = End::kGoesOn;
  bool is_tested = false;    // The value reached a comparison or a branch,
  bool feeds_check = false;  // ... or that atomic.
  uint64_t decisions = 0;    // A hash of the wave's path, its masks and those comparisons.
};

// It must leave the run as it was.
using Rehearser = std::function<RehearsedCourse(const RehearsalCue&)>;

class LdsRoles {
 public:
  explicit LdsRoles(Rehearser rehearse) : rehearse_(std::move(rehearse)) {}

  // Each workgroup learns afresh, so that no finding depends on which thread has run it.
  void Start() { learnt_.clear(); }
  // What has been shown of an instruction so far.
  LdsRole Known(uint32_t at) const;

  // Of a read that meets a write. `before` has what each byte held before it last changed.
  LdsRole OfRead(const RehearsalCue& cue, const uint8_t* before, bool is_overtaken);
  // Of an atomic that returns a value. `has_news` if it follows a write that its wave does not know of.
  LdsRole OfAtomic(const RehearsalCue& cue, const uint8_t* before, bool has_news);

 private:
  struct Learnt {
    LdsRole role = LdsRole::kData;
    int misses = 0;  // How often it was found to be data.
  };

  RehearsedCourse With(RehearsalCue cue, const uint8_t* bytes, std::optional<uint8_t> fill = {}) const;

  Rehearser rehearse_;
  absl::flat_hash_map<uint32_t, Learnt> learnt_;
};

}  // namespace wavecnt::inline emulator
