// Takes a wave over the middle of a long loop, to the laps in which something changes.
//
// It watches three periods, each of one lap or a few. If they take one path, and the loop's registers and comparisons
// move by equal steps, it moves the registers on to just before a comparison turns or a word passes a multiple of 2^31.
// One more period is then run on trial. If that is not as foreseen, the wave goes back, so a wrong guess costs only
// time.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "emulator/overflow/overflow_watch.h"
#include "emulator/waves/state.h"

namespace wavecnt::inline emulator {

class LoopSkipper {
 public:
  LoopSkipper(EmulatedWave& wave, OverflowWatch& watch) : wave_(wave), watch_(watch) {}

  // Before the instruction runs.
  void Record(const RunStep& step);
  void NoteGuessedBranch() { ++guessed_branches_; }
  // After it has run, and `wave.at` is the next. False if the wave is in a loop that only other data would end.
  bool Advance(const RunStep& step);
  // For a wave that cannot go on. False if it was not on trial.
  bool GoBack();

  // Nothing that the wave does on trial counts.
  bool is_on_trial() const { return !trials_.empty(); }
  uint64_t skips() const { return skips_; }

 private:
  // An instruction that orders two numbers.
  struct Ordering {
    size_t first = 0;  // In `numbers_`, which has a pair for each lane.
    LaneSet lanes = 0;
    bool is_wide = false;
    bool is_guessed = false;
  };

  struct LogPlace {
    size_t steps = 0;
    size_t orderings = 0;
    uint64_t spills = 0;
    uint64_t guessed_branches = 0;
  };

  // One lane of a register that a period reads and then writes.
  struct LoopWord {
    int reg = 0;
    size_t lane = 0;
    std::array<ExactWord, 3> seen = {};  // After each period.

    bool IsSteady() const;
    int64_t step() const { return static_cast<int32_t>(seen[2].word - seen[1].word); }
  };

  struct WatchedLoop {
    uint32_t head = 0;
    uint64_t laps_to_wait = 0;
    size_t failures = 0;              // Since the last skip.
    size_t period = 0;                // An index into a table.
    std::vector<LogPlace> ends = {};  // Of periods, after the start of the first.
    std::vector<LoopWord> words = {};
  };

  struct Trial {
    uint32_t branch = 0;
    WatchedLoop loop;
    uint64_t periods = 0;  // That were skipped.
    LogPlace start;
    RegisterFile registers;
    OverflowWatch watch;
  };

  struct Horizon {
    uint64_t periods = UINT64_MAX;  // In which nothing changes.
    bool has_end = false;           // A comparison is going to turn.
  };

  LogPlace Here() const { return {steps_.size(), orderings_.size(), watch_.spills(), guessed_branches_}; }
  bool HaveSamePath(const LogPlace& first, const LogPlace& second, size_t steps) const;
  std::vector<LoopWord> FindLoopWords(const LogPlace& start) const;
  bool IsGuessed(const LoopWord& word) const;
  std::optional<Horizon> HorizonOfOrderings(const std::vector<LogPlace>& ends) const;
  bool EndLap(uint32_t branch, uint32_t head);
  bool TryToSkip(uint32_t branch, WatchedLoop& loop);
  void Skip(uint32_t branch, const WatchedLoop& loop, uint64_t periods);
  bool AreOrderingsAsForeseen(const Trial& trial) const;
  void EndTrial();
  static void Fail(WatchedLoop& loop);

  EmulatedWave& wave_;
  OverflowWatch& watch_;
  std::map<uint32_t, WatchedLoop> loops_;  // By the branch that closes each.
  std::vector<std::unique_ptr<Trial>> trials_;
  std::vector<const RunStep*> steps_;
  std::vector<Ordering> orderings_;
  std::vector<uint64_t> numbers_;
  uint64_t guessed_branches_ = 0;
  uint64_t skips_ = 0;
};

}  // namespace wavecnt::inline emulator
