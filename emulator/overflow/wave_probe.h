// Runs single waves for their addresses alone. There is no memory: every word of data has one value, stores are
// dropped, and barriers do not wait. So a tensor may have any size, and any wave can be run without the others.
#pragma once

#include <map>
#include <set>

#include "emulator/overflow/overflow_watch.h"
#include "emulator/waves/transfers.h"

namespace wavecnt::inline emulator {

class LoopSkipper;

struct ProbedOverflow {
  RunFault fault;
  bool follows_data = false;     // A branch on the way depended on data,
  bool follows_missing = false;  // ... or the way or the address on an argument that was made up.
};

class WaveProbe {
 public:
  // Pointers are to lie this far apart, so that an address shows its distance from its pointer.
  static constexpr int kPointerBits = 40;

  WaveProbe(LaunchSetup& setup, const std::set<uint32_t>& missing_words, uint32_t data_word);

  // `workgroup` is an index into the launch's sample.
  void Run(uint64_t workgroup, size_t wave, uint64_t most_instructions);

  // By the instruction that overflows.
  const std::map<uint32_t, ProbedOverflow>& overflows() const { return overflows_; }
  // For each access of the last wave, the greatest distance from its pointer.
  const std::map<uint32_t, int64_t>& reaches() const { return reaches_; }
  uint64_t work() const { return work_; }  // In instructions.
  bool has_followed_data() const { return has_followed_data_; }
  // Where the first wave stood that could not be followed to its end, or kNowhere.
  uint32_t unfinished_at() const { return unfinished_at_; }

 private:
  // These return whether the wave goes on.
  bool Perform(const RunStep& step, EmulatedWave& wave, LoopSkipper& skipper);
  bool PerformIfPossible(const RunStep& step, EmulatedWave& wave, LoopSkipper& skipper);
  void Compute(const RunStep& step, EmulatedWave& wave);
  void Access(const RunStep& step, EmulatedWave& wave, bool counts);
  void NoteSteering(std::span<const uint16_t> registers, LoopSkipper& skipper);

  const Schedule schedule_;
  FaultLog log_;
  GlobalView view_;
  RunState state_;
  Transfers transfers_;
  OverflowWatch watch_;
  uint32_t data_word_;
  std::map<uint32_t, ProbedOverflow> overflows_;
  uint64_t work_ = 0;
  bool has_followed_data_ = false;
  uint32_t unfinished_at_ = kNowhere;
  // Of the present wave.
  GridPoint place_ = {};
  std::map<uint32_t, int64_t> reaches_;
  bool follows_data_ = false;
  bool follows_missing_ = false;
};

}  // namespace wavecnt::inline emulator
