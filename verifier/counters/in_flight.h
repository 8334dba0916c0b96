// What may be in flight at one point, over all paths to it.
//
//   global_load_dword v1, ...     {v1, 0 younger}
//   global_load_dword v2, ...     {v1, 1 younger}  {v2, 0 younger}
//   s_waitcnt vmcnt(1)                             {v2, 0 younger}     at most one is left, and they finish in order
//   v_add_f32 v3, v1, v2          meets the entry for v2: a missing wait, whose cure is vmcnt(0)
//
// The state is a set of entries, each a thing that an unfinished event holds: a register it will write, a register it
// has yet to read, or just its place on a counter. An entry carries `younger`, the fewest events of its own in-order
// class that were issued after it on any path. A wait for N retires it if N <= younger; an event that finishes in any
// order keeps younger at 0, so only a wait for 0 does. At the counter's capacity it is retired with no wait.
//
// States join by union, taking the smaller count. There are finitely many entries and counts, so the lattice is finite.
#pragma once

#include <array>
#include <cstdint>
#include <utility>
#include <vector>

#include "analysis/lane_masks.h"
#include "kernel/program.h"
#include "models/queues.h"

namespace wavecnt::inline verifier {

enum class Hold : uint8_t {
  kResult,
  kSource,
  kCounter,  // Only its place, which a callable function must give up before it returns.
  kScratchStore,
  kWriteback,
  kDirtying,     // A store or atomic that a later write-back can pass.
  kAcquire,      // It may be the access that the next invalidate belongs to.
  kInvalidate,   // ... that later loads can pass.
  kScopedStore,  // Of the device's scope or wider, which a flag after the next barrier may publish.
  kTranslation,  // It may yet fault, and be replayed with what follows it.
  kLdsAccess,
  kDirectLoad,         // A direct load to LDS; each instruction has its own entry.
  kOverdueDirectLoad,  // ... that is the first on its path, or that its loop has come round to with no wait.
  kNoDirectLoadYet,    // No event: some path from the entry has issued no direct load.
};

// The first counters, up to kKm, are the ones that count whole operations.
inline constexpr size_t kCompletionCounters = Index(Counter::kKm) + 1;

struct Pending {
  RegisterRange registers = {};
  Event event = Event::kLoad;
  Hold hold = Hold::kCounter;
  Half half = Half::kBoth;
  ResultPath path = ResultPath::kUsual;
  uint8_t barrier = 0;           // Whose result this is.
  bool wait_has_passed = false;  // Of a direct load: a wait on its counter has left it in flight.
  uint8_t younger = 0;
  // Of a source: how many operations on each counter read their sources no sooner. Once one is done, it is free.
  std::array<uint8_t, kCompletionCounters> later_readers = {};
  uint32_t producer = kNowhere;  // kNowhere for the caller.
  MaskBits masks = {};           // Of vector registers, on the lanes that it holds.

  std::pair<uint64_t, uint32_t> Key() const {
    return {uint64_t{registers.first} << 48 | uint64_t{registers.count} << 32 | Index(event) << 24 | Index(hold) << 16 |
                Index(half) << 12 | Index(path) << 9 | (wait_has_passed ? 256U : 0U) | barrier,
            hold == Hold::kDirectLoad ? producer : 0};
  }
  bool operator==(const Pending&) const = default;
};

using InFlight = std::vector<Pending>;

bool JoinInFlight(InFlight& into, const InFlight& from);

// How instructions change the state.
class InFlightRules {
 public:
  // With no `lanes`, every instruction is taken to touch all lanes.
  InFlightRules(const Program& program, const Function& function, const LaneMasks* lanes = nullptr);

  const QueueModel& queues() const { return queues_; }

  InFlight OnEntry() const;
  bool IsRetiredBy(const Pending& pending, const Waits& waits) const;
  void Wait(const Waits& waits, InFlight& state) const;

  // A quick test that neither Before nor Advance would change any state. Most ALU instructions pass it.
  bool LeavesAlone(uint32_t at) const {
    const Instruction& instruction = program_.instructions[at];
    const Operation& op = *instruction.op;
    return !has_implicit_waits_ && lanes_ == nullptr && op.unit != Unit::kUnknown && op.waits.empty() &&
           instruction.transfer == Transfer::kNext && EventsInMode(op, instruction.mode).empty();
  }

  // The instruction's own waits, and the hardware's. They act before it touches any register.
  void Before(uint32_t at, InFlight& state) const;

  // Counts the instruction against what is already in flight. AddEntries then puts its own entries in.
  void Advance(uint32_t at, InFlight& state) const;
  void AddEntries(uint32_t at, InFlight& state) const;

  static void Follow(Edge edge, InFlight& state);
  // Along an edge that only a wave with no active lane takes.
  static void FollowWithNoLanes(InFlight& state);

 private:
  void AddMarks(uint32_t at, Event event, InFlight& state) const;
  void CountLaterReaders(Events events, Pending& source) const;

  const Program& program_;
  const Function& function_;
  const LaneMasks* lanes_;
  QueueModel queues_;
  bool has_implicit_waits_ = program_.target.Has(Capability::kExpertScheduling);
};

}  // namespace wavecnt::inline verifier
