// Runs the waves of a workgroup along one path, each as far as it can go, up to a branch that no value decides.
// The two searches, survey.h and confirmation.h, say which paths are taken from there.
#pragma once

#include "analysis/loops.h"
#include "lanes/footprints.h"
#include "verifier/races/subject.h"
#include "verifier/races/workgroup_state.h"

namespace wavecnt::inline verifier {

enum class Mismatch : uint8_t { kSecondSignal, kNoSignal, kNoWait, kNeverCompletes };

class WorkgroupRun {
 public:
  WorkgroupRun(const WorkgroupRun&) = delete;
  WorkgroupRun& operator=(const WorkgroupRun&) = delete;

 protected:
  WorkgroupRun(const RaceSubject& subject, const Dispatch& dispatch, LaneSlice& slice);
  ~WorkgroupRun() = default;

  WorkgroupState Start();
  // Returns whether it has come to a fork. Otherwise the path is over.
  bool Advance(WorkgroupState& path);
  const Block& BlockOf(const Wave& wave) const { return subject_.function().blocks[wave.block]; }
  // Whether the word is not zero, if that follows from the path or from the wave's own facts.
  std::optional<bool> Decide(const WorkgroupState& path, size_t wave, Word test) const;
  // What holds if the wave leaves its block by this edge.
  Decision Takes(const Wave& wave, size_t edge) const;
  // Whether the block ends in a jump with several targets, of which no value picks one.
  bool IsJumpTable(const Block& block) const {
    return block.successors.size() > 1 && program_.op(block.end - 1).condition == Condition::kNone;
  }
  // Sends the leader by one edge of its fork, and with it the other waves there. A proof sends only those that are
  // known to go one way or the other. False if the leader cannot take the edge.
  bool TakeEdge(WorkgroupState& path, size_t edge);
  // Sends one wave, with no question asked.
  void Send(WorkgroupState& path, size_t wave, size_t edge);
  void End(WorkgroupState& path, size_t wave);
  // An assume= that has stopped a wave, if no wave has come to its end on any path. Otherwise kNowhere.
  uint32_t FactAgainstEveryPath() const { return has_wave_ended_ ? kNowhere : denied_fact_; }

  // Whether each wave has come to its end, or been found to be absent, on some path.
  bool HasEachWaveLeft() const { return std::cmp_equal(std::popcount(retired_), dispatch_.waves()); }

  // The header of the innermost loop around a block, or kNowhere.
  uint32_t LoopOf(uint32_t block) const {
    return loops_.last_latch[block] != kNowhere ? block : loops_.enclosing[block];
  }
  // The iteration of the innermost loop, from 1; or 0.
  uint32_t IterationOf(const RunningWave& running) const;
  // A new value takes much longer than a step that finds its own among the old.
  int64_t Work() const { return work_ + 8 * static_cast<int64_t>(values_.size()); }
  bool IsSpent() const { return Work() > budget_; }
  bool IsPressed() const { return Work() > budget_ / 3; }

  // False if the path cannot go that way.
  virtual bool Assume(WorkgroupState& path, Decision decision) = 0;
  virtual Skipping SkippingOf(WorkgroupState& path, Word test);
  // The waves have been sent one way together, though they need not agree.
  virtual void OnGuess(uint32_t /*at*/) {}
  // The path has run into something that cannot be followed.
  virtual void OnLost(const WorkgroupState& path, uint32_t at) = 0;
  // Other timing could match this barrier's signals and waits otherwise.
  virtual void OnLooseBarrier(uint32_t at) = 0;
  // Gives the touch its detail. Null for an access whose bytes are not known.
  virtual void OnAccess(WorkgroupState& path, size_t wave, const Step& step, size_t part, Touch* touch) = 0;
  virtual void OnConflict(const WorkgroupState& path, const Touch& earlier, size_t owner, const Touch& later,
                          size_t wave) = 0;
  virtual void OnMismatch(const WorkgroupState& path, size_t wave, uint32_t at, uint32_t signal, Mismatch mismatch) = 0;
  virtual void OnSignal(WorkgroupState& /*path*/, size_t /*wave*/, uint32_t /*at*/, size_t /*barrier*/) {}
  virtual void OnEnter(RunningWave& /*running*/) {}
  virtual void OnRelease(WorkgroupState& /*path*/, size_t /*barrier*/) {}
  virtual void OnPass(WorkgroupState& /*path*/, size_t /*wave*/, uint32_t /*at*/, size_t /*barrier*/) {}

  const RaceSubject& subject_;
  const Program& program_;
  const Dispatch& dispatch_;
  LaneSlice& slice_;
  const LoopNest& loops_;
  WaveValues values_;
  Executor executor_;
  Footprints footprints_;
  int64_t work_ = 0;

 private:
  enum class Outcome : uint8_t { kGoesOn, kYields, kBlocked, kOver };

  Outcome RunWave(WorkgroupState& path, size_t wave);
  bool MayBeAbsent(const WorkgroupState& path, size_t wave) const {
    return path.waves[wave].may_have_left || (wave > 0 && dispatch_.MayBeSmaller());
  }
  // Those that hold before the instruction, or once it has run. False if one cannot hold.
  bool LearnFacts(WorkgroupState& path, size_t wave, uint32_t at, bool has_run);
  Outcome Deny(WorkgroupState& path, size_t wave, uint32_t at);
  void Retire(WorkgroupState& path, size_t wave);
  Outcome Observe(WorkgroupState& path, size_t wave, const Step& step);
  Outcome Synchronise(WorkgroupState& path, size_t wave, uint32_t at);
  Outcome Signal(WorkgroupState& path, size_t wave, uint32_t at, size_t barrier);
  Outcome Await(WorkgroupState& path, size_t wave, uint32_t at, size_t barrier);
  Outcome LeaveBlock(WorkgroupState& path, size_t wave);
  void Access(WorkgroupState& path, size_t wave, const Step& step);
  void Release(WorkgroupState& path, size_t barrier);
  void Enter(WorkgroupState& path, size_t wave, uint32_t block);
  bool CanStepOver(uint32_t at);
  Outcome Lose(const WorkgroupState& path, uint32_t at);

  int64_t budget_;
  uint32_t denied_fact_ = kNowhere;
  bool has_wave_ended_ = false;
  WaveSet retired_ = 0;
};

}  // namespace wavecnt::inline verifier
