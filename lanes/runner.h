// Runs waves along whatever paths their owner chooses, an instruction at a time, for one launch.
//
// The search for races walks a slice by its blocks. A simulation needs a step for any instruction that it comes to, and
// may run for millions of them, so this looks steps up by instruction, and forgets the values that are no longer held.
#pragma once

#include <absl/container/flat_hash_set.h>
#include <absl/container/node_hash_map.h>

#include <memory>
#include <vector>

#include "lanes/executor.h"

namespace wavecnt::inline lanes {

// What is the same for every run of a function.
class StepTable {
 public:
  // What a branch tests is not worked out if its way `is_given`.
  StepTable(const Program& program, const Function& function, const std::function<bool(uint32_t)>& is_given);

  LaneSlice& slice() { return slice_; }
  const Step& At(uint32_t at) { return at - first_ < steps_.size() ? steps_[at - first_] : Elsewhere(at); }

 private:
  const Step& Elsewhere(uint32_t at);

  LaneSlice slice_;
  bool follows_calls_ = false;
  uint32_t first_ = kNowhere;
  std::vector<Step> steps_;
  absl::node_hash_map<uint32_t, Step> others_;
};

struct SteppedWave {
  Wave lanes;
  Decisions guessed;
  Decisions assumed;  // By assume=.
};

// If a thread has several runners at once, only the newest may be used, since its values are the thread's algebra.
class Runner {
 public:
  struct Release {
    Runner* runner;
    void operator()(SteppedWave* wave) const;
  };
  using WaveHandle = std::unique_ptr<SteppedWave, Release>;

  Runner(StepTable& steps, const Dispatch& dispatch);

  WaveValues& values() { return values_; }
  const Executor& executor() const { return executor_; }
  const Dispatch& dispatch() const { return dispatch_; }
  // Words that were made before this last changed mean nothing, but for those in waves.
  uint64_t era() const { return era_; }

  WaveHandle Start(size_t number, const GridPoint& workgroup);
  // Whether the registers that its addresses or its jump come from are followed.
  bool Watches(uint32_t at) { return steps_.At(at).watch == Watch::kTiming; }
  bool Runs(uint32_t at) { return steps_.At(at).runs; }
  void Execute(uint32_t at, SteppedWave& wave) {
    if (const Step& step = steps_.At(at); step.runs) Execute(step, wave);
  }
  void Set(RegisterRange registers, uint64_t value, SteppedWave& wave) const;

 private:
  void Execute(const Step& step, SteppedWave& wave);
  void Forget();

  StepTable& steps_;
  const Dispatch& dispatch_;
  WaveValues values_;
  Executor executor_;
  absl::flat_hash_set<SteppedWave*> waves_;
  size_t most_weight_;
  uint64_t era_ = 0;
};

}  // namespace wavecnt::inline lanes
