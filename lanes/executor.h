// Runs the steps of a slice on one wave, for their values.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <vector>

#include "analysis/algebra/decisions.h"
#include "lanes/dispatch.h"
#include "lanes/slice.h"
#include "lanes/values.h"
#include "models/semantics.h"

namespace wavecnt::inline lanes {

// Of vector instructions, by s_setvskip.
enum class Skipping : uint8_t { kNo, kYes, kMaybe };

struct Wave {
  uint32_t block = 0;  // kNowhere once it has ended.
  uint32_t step = 0;
  Skipping skipping = Skipping::kNo;
  std::vector<Word> cells;  // By the slice's index.
  // How often each step has given a value that is not known. The step and this count name the value, so all waves get
  // the same symbol for it, and branch alike on it.
  std::vector<uint32_t> unknowns = {};
  Wide not_empty = {};  // A mask that a branch has shown to have a lane. Only a proof keeps it.
};

class Executor {
 public:
  Executor(WaveValues& values, LaneSlice& slice, const Dispatch& dispatch)
      : values_(values), slice_(slice), dispatch_(dispatch) {}

  WaveValues& values() const { return values_; }
  const Dispatch& dispatch() const { return dispatch_; }
  const Target& target() const { return slice_.program().target; }

  Wave Start(size_t number) const;
  // For s_setvskip, the caller sets `skipping` from Skips.
  void Execute(const Step& step, Wave& wave) const;

  Wide Exec(const Wave& wave) const;
  // Compilers rely on some lane being active wherever it matters. Only a proof does not take their word for it.
  bool HasActiveLane(const Wave& wave) const;
  // As the active lanes see it. The slice must hold what it depends on.
  Word Read(const Wave& wave, int cell) const;
  Wide ReadWide(const Wave& wave, RegisterRange registers) const;
  // What one operand adds to an address in memory.
  Wide PartOfAddress(const Wave& wave, const Operation& op, const Operand& operand) const;
  Wide AddressOf(const Wave& wave, const Operation& op, int64_t offset) const;
  // What holds if the branch is taken.
  Decision Taken(const Wave& wave, const Operation& branch) const;
  Word Skips(const Step& step, Wave& wave) const;
  Word Holds(const Wave& wave, const Fact& fact) const;

 private:
  class Run;

  // What a step last computed. Most get the same from every wave.
  struct Computed {
    const Calculation* how = nullptr;
    std::array<Word, 7> sources = {};
    Outcome outcome = {};
  };

  WaveValues& values_;
  LaneSlice& slice_;
  const Dispatch& dispatch_;
  mutable absl::flat_hash_map<uint32_t, size_t> unknown_steps_;  // Their indices in a wave's `unknowns`.
  mutable std::vector<Computed> computed_;                       // By Step::rank.
};

}  // namespace wavecnt::inline lanes
