// Follows what the waves of one workgroup know of all accesses to global memory, through their waits, barriers, cache
// operations and the flags that they see. From that it says which links an earlier access lacks to a later one.
#pragma once

#include <deque>
#include <vector>

#include "emulator/hand_offs/knowledge.h"
#include "emulator/run_kernel.h"
#include "emulator/step.h"
#include "models/barriers.h"
#include "models/queues.h"

namespace wavecnt::inline emulator {

// One instruction of one wave, as it was issued.
struct GlobalStamp {
  uint64_t workgroup = 0;
  const RunStep* step = nullptr;
  uint32_t number = 0;
  uint16_t wave = 0;

  const Operation& op() const { return step->op; }
  bool is_atomic() const { return op().Has(Trait::kAtomic); }
  bool returns_value() const { return !step->memory->result.empty(); }
  bool IsOfSameWave(const GlobalStamp& other) const { return workgroup == other.workgroup && wave == other.wave; }
};

// What a write tells a wave that sees it.
struct Publication {
  Knowledge known;
  WaveProgress own;
};

class WaveOrder {
 public:
  WaveOrder(const Visibility& visibility, const QueueModel& queues, size_t waves);

  void Start(uint64_t workgroup);

  // Every instruction that waits, or that a counter counts, must be told of, in this order.
  void Wait(size_t wave, const RunStep& step);
  void Count(size_t wave, const RunStep& step);
  // The access that has just been counted. One that is not watched can be in no race.
  GlobalStamp Access(size_t wave, const RunStep& step, bool is_watched);
  Publication Publish(const GlobalStamp& write) const;
  // What a wave learns by seeing that write.
  Knowledge Told(const GlobalStamp& write, const Publication& publication) const;
  const Knowledge& KnownBy(size_t wave) const { return waves_[wave].outlook.known; }
  // The wave has read a flag. It knows this, with all that it knew, once the read is done.
  void Learn(const GlobalStamp& read, Knowledge told);
  bool Knows(size_t wave, const GlobalStamp& access) const;

  void Signal(size_t wave, size_t barrier, uint32_t at);
  void Release(size_t barrier) { released_[barrier] = arrived_[barrier]; }
  void Pass(size_t wave, size_t barrier, uint32_t at);
  void End(size_t wave, uint32_t at);
  // A flag in LDS tells what its wave knew at its last write there.
  void WriteLds(size_t wave, uint32_t at);
  void SeeLdsFlag(size_t wave, size_t writer, uint32_t at);

  Separation SeparationOf(const GlobalStamp& a, const GlobalStamp& b) const;
  // `later` is the present access. `has_arrived` if some wave has read the earlier write as a flag.
  MissingLinks LinksBetween(const GlobalStamp& earlier, const GlobalStamp& later, bool has_arrived) const;

 private:
  // What waves tell one another at a barrier.
  struct Outlook {
    Knowledge known;
    std::array<Knowledge, kCacheCount> fresh;  // What was known when each was last invalidated.
    Knowledge invalidating;                    // ... or an invalidate was issued that keeps no order.
    uint32_t invalidated_at = kNowhere;
    uint32_t seen_at = kNowhere;  // The wait at which a flag last told it something.
  };

  struct Flying {
    uint32_t ticket = 0;
    uint32_t number = 0;
  };

  // What follows once an instruction is done.
  struct Outcome {
    Event event = Event::kLoad;
    uint32_t ticket = 0;
    Knowledge learnt = {};
    Caches invalidated = {};  // With this, `learnt` is what they are fresh for.
    bool is_flag = false;
  };

  struct Wave {
    WaveProgress own;  // Its `done` is not kept.
    Outlook outlook;
    Outlook told_in_lds;
    uint32_t met_at = kNowhere;  // The last barrier that it has passed, or flag that it has seen.
    bool has_news = false;       // Of its own, since it last told any.
    Events busy;                 // Those with anything in the next two.
    std::array<std::deque<Flying>, kCompletionCount> flying;
    std::vector<Outcome> outcomes;
    std::array<uint32_t, kCompletionCount> tickets = {};
  };

  static WaveProgress ProgressOf(const Wave& wave);
  Knowledge WithOwn(size_t wave, Knowledge known, const WaveProgress& own) const;
  const Outlook& Tell(size_t wave, uint32_t at);
  void JoinOutlook(Outlook& into, const Outlook& from) const;
  void Retire(Wave& wave, Event event, int younger, uint32_t at);
  static void Await(Wave& wave, const Operation& op, Outcome outcome, uint32_t at);
  static void Apply(Wave& wave, const Outcome& outcome, uint32_t at);
  void WriteBack(size_t wave, const RunStep& step);
  void Invalidate(size_t wave, const RunStep& step, Caches caches);
  void PlaceDrain(const GlobalStamp& earlier, const GlobalStamp& later, const WaveProgress& known,
                  MissingLinks& links) const;
  void AddReadersLinks(const GlobalStamp& write, const GlobalStamp& read, bool has_arrived, MissingLinks& links) const;
  Links WritersLinks(const GlobalStamp& earlier, const GlobalStamp& later, const WaveProgress* known,
                     bool has_arrived) const;

  const Visibility& visibility_;
  const QueueModel& queues_;
  uint64_t workgroup_ = 0;
  std::vector<Wave> waves_;
  std::array<Outlook, kBarrierCount> arrived_;
  std::array<Outlook, kBarrierCount> released_;
};

}  // namespace wavecnt::inline emulator
