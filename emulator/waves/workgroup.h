// Runs the waves of one workgroup, in the order that its schedule gives.
//
// The plain schedule keeps the waves in step, as an author pictures them: none turns from reading LDS to writing it, or
// back, or goes on to LDS in another iteration, until those that are behind it have caught up. The worst lets one wave
// run as far as it can.
#pragma once

#include <functional>

#include "analysis/signal_reads.h"
#include "emulator/waves/loop_progress.h"
#include "emulator/waves/transfers.h"

namespace wavecnt::inline emulator {

class EmulatedWorkgroup {
 public:
  enum class Halt : uint8_t {
    kHasEnded,
    kAwaitsOthers,  // All that its waves do is to poll, and some of them poll global memory.
    kHasRunLong,    // Only so that the caller can show progress, or stop.
  };

  EmulatedWorkgroup(LaunchSetup& setup, GlobalView& view, const Schedule& schedule, Rules rules, FaultLog& log,
                    LaunchAccesses* accesses)
      : state_(setup, view, schedule, rules, log, accesses),
        transfers_(state_),
        progress_(setup.program.FunctionAround(setup.entry), setup.waves()) {}

  void Start(uint64_t workgroup, uint64_t max_instructions, std::span<const OvertakenReads> replayed);
  // Throws RunStopped, as the next does.
  Halt Run();
  [[noreturn]] void StopAtLimit();

  // For some rounds, each of its waves has only gone round a loop that waits for a flag, and has no other way out.
  bool is_spinning() const { return spinning_rounds_ >= kRoundsOfSpin; }
  uint64_t number() const { return state_.number; }
  RunState& state() { return state_; }

 private:
  // The masks of a loop settle in its first rounds.
  static constexpr int kRoundsOfSpin = 4;

  // From the target of a branch back, to that branch.
  struct Lap {
    uint32_t first = kNowhere;
    uint32_t last = 0;
  };

  bool AreInOneCopy() const;
  bool IsBehind(const EmulatedWave& wave, const EmulatedWave& other) const;
  EmulatedWave* ChooseWave();
  bool HasSpun(const EmulatedWave& wave, uint32_t from, uint64_t instructions);
  void RunWave(EmulatedWave& wave);
  bool PausesBefore(const RunStep& step, EmulatedWave& wave);
  void Prepare(const RunStep& step, EmulatedWave& wave);
  // Returns whether the wave's turn goes on.
  bool Perform(const RunStep& step, EmulatedWave& wave);
  void GoTo(uint32_t next, const RunStep& step, EmulatedWave& wave);
  [[noreturn]] void StopAtUnknown(const RunStep& step, const EmulatedWave& wave);
  [[noreturn]] void StopInDeadlock(const EmulatedWave& wave);

  RunState state_;
  Transfers transfers_;
  LoopProgress progress_;
  uint64_t max_instructions_ = 0;
  Lap turn_lap_;    // Around all that the present wave has made in its turn.
  Lap widest_lap_;  // Of those that any has made lately.
  uint64_t next_lap_reset_ = 0;
  SignalReads reads_{state_.setup.program};
  int spinning_rounds_ = 0;
};

}  // namespace wavecnt::inline emulator
