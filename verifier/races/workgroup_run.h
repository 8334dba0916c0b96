// Runs the waves of a workgroup along one path, each as far as it can go, up to a branch that no value decides.
// The two searches, survey.h and confirmation.h, say which paths are taken from there.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <vector>

#include "analysis/loops.h"
#include "lanes/executor.h"
#include "lanes/footprints.h"
#include "lanes/solver.h"
#include "verifier/races/ordering.h"
#include "verifier/races/subject.h"

namespace wavecnt::inline verifier {

enum class Mismatch : uint8_t { kSecondSignal, kNoSignal, kNoWait, kNeverCompletes };

struct RunningWave {
  enum class Status : uint8_t { kRunning, kAtFork, kEnded };

  Wave wave;
  Status status = Status::kRunning;
  uint32_t steps = 0;
  uint32_t route = 0;  // For the listener.
  // It has taken a branch that it is not known to take. Until it is here again with every path, it may not be running.
  std::optional<uint32_t> doubted_until = {};
  std::array<uint32_t, kFirstNamedBarrier> signalled_at = {};
  absl::flat_hash_map<uint32_t, uint32_t> iterations = {};  // By the header of the loop.
};

struct WorkgroupState {
  std::vector<RunningWave> waves;
  Barriers barriers;
  Ordering ordering;
  Facts facts = {};
  bool is_widened = false;  // Addresses have been lost in a merge.
  Witness witness = {};     // These two are the confirmation's.
  std::vector<uint32_t> signals = {};
};

class WorkgroupRun {
 public:
  WorkgroupRun(const WorkgroupRun&) = delete;
  WorkgroupRun& operator=(const WorkgroupRun&) = delete;

 protected:
  WorkgroupRun(const RaceSubject& subject, const Dispatch& dispatch, LaneSlice& slice, int64_t budget);
  ~WorkgroupRun() = default;

  WorkgroupState Start();
  // Returns whether it has come to a fork. Otherwise the path is over.
  bool Advance(WorkgroupState& path);
  // The wave that is furthest back, of those at a fork.
  static size_t Leader(const WorkgroupState& path);
  const Block& BlockOf(const Wave& wave) const { return subject_.function().blocks[wave.block]; }
  // Sends the waves at the leader's fork by one of its edges, but for those that are known to take another. False if
  // the leader cannot take it.
  bool Steer(WorkgroupState& path, size_t edge);
  // Hashes of where the waves are, and of what they may yet make addresses from.
  static uint64_t PlaceOf(const WorkgroupState& path);
  uint64_t AddressingOf(const WorkgroupState& path);
  // The header of the innermost loop around a block, or kNowhere.
  uint32_t LoopOf(uint32_t block) const {
    return loops_.last_latch[block] != kNowhere ? block : loops_.enclosing[block];
  }
  // The iteration of the innermost loop, from 1; or 0.
  uint32_t IterationOf(const RunningWave& running) const;
  // A new value takes much longer than a step that finds its own among the old.
  int64_t Work() const { return work_ + 8 * static_cast<int64_t>(values_.size()); }
  bool IsSpent() const { return Work() > budget_; }
  // From here on the rest of the kernel matters more than the detail of one loop.
  bool IsPressed() const { return Work() > budget_ / 3; }

  // False if the path cannot go that way.
  virtual bool Assume(WorkgroupState& path, Decision decision) = 0;
  virtual Skipping SkippingOf(WorkgroupState& path, Word test);
  // The waves have been sent one way together, though they need not agree.
  virtual void OnGuess(uint32_t /*at*/) {}
  // The path has run into something that cannot be followed.
  virtual void OnLost(uint32_t /*at*/) {}
  // Gives the touch its detail. Null for an access whose bytes are not known.
  virtual void OnAccess(WorkgroupState& path, size_t wave, const Step& step, size_t part, Touch* touch) = 0;
  virtual void OnConflict(const WorkgroupState& path, const Touch& earlier, size_t owner, const Touch& later,
                          size_t wave) = 0;
  virtual void OnMismatch(const WorkgroupState& path, size_t wave, uint32_t at, uint32_t signal, Mismatch mismatch) = 0;
  virtual void OnWait(WorkgroupState& path, size_t wave, uint32_t at);
  // `at` is kNowhere for the end of the wave.
  virtual void OnStore(const WorkgroupState& /*path*/, size_t /*wave*/, uint32_t /*at*/) {}
  virtual void OnSignal(WorkgroupState& /*path*/, size_t /*wave*/, uint32_t /*at*/, size_t /*barrier*/) {}
  virtual void OnEnter(RunningWave& /*running*/) {}
  virtual void OnRelease(WorkgroupState& /*path*/, size_t /*barrier*/) {}
  virtual void OnPass(WorkgroupState& /*path*/, size_t /*wave*/, uint32_t /*at*/, size_t /*barrier*/) {}

  bool is_one_unit() const {
    return subject_.function().descriptor && !subject_.function().descriptor->workgroup_processor_mode;
  }

  const RaceSubject& subject_;
  const Program& program_;
  const Dispatch& dispatch_;
  LaneSlice& slice_;
  LoopNest loops_;
  WaveValues values_;
  Executor executor_;
  Footprints footprints_;
  int64_t work_ = 0;

 private:
  enum class Outcome : uint8_t { kGoesOn, kYields, kBlocked, kOver };

  Outcome RunWave(WorkgroupState& path, size_t wave);
  Outcome Observe(WorkgroupState& path, size_t wave, const Step& step);
  Outcome Synchronise(WorkgroupState& path, size_t wave, uint32_t at);
  Outcome Signal(WorkgroupState& path, size_t wave, uint32_t at, size_t barrier);
  Outcome Await(WorkgroupState& path, size_t wave, uint32_t at, size_t barrier);
  Outcome LeaveBlock(WorkgroupState& path, size_t wave);
  void Access(WorkgroupState& path, size_t wave, const Step& step);
  void End(WorkgroupState& path, size_t wave);
  void Release(WorkgroupState& path, size_t barrier);
  void Enter(RunningWave& running, uint32_t block);
  Decision Takes(const Wave& wave, size_t edge) const;
  Outcome Lose(uint32_t at);

  int64_t budget_;
};

}  // namespace wavecnt::inline verifier
