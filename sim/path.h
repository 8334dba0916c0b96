// The instructions that a wave runs, one after another, and what those among them that access memory touch.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <optional>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include "analysis/loops.h"
#include "lanes/runner.h"
#include "sim/accesses.h"
#include "sim/assumptions.h"
#include "support/random.h"

namespace wavecnt::inline sim {

// What is given for a kernel's launch, and what has been chosen for it. All its waves share it.
struct Inputs {
  std::vector<std::optional<uint64_t>> trips = {};  // By loop.
  std::vector<RegisterSetting> registers = {};
  absl::flat_hash_map<uint32_t, bool> guessed_ways =
      {};                            // Whether to take each of these branches, where no value decides it.
  uint64_t most_trips = UINT64_MAX;  // For a look ahead, which need not run loops to their end.
};

struct PathContext {
  const Program& program;
  const Function& function;
  const Loops& loops;
  const Inputs& inputs;
  Assumptions& assumptions;
  Runner* runner = nullptr;  // A replay may do without these two, and any path without the second.
  Accesses* accesses = nullptr;
};

struct WaveIdentity {
  uint32_t slot = 0;    // Which scratch it has. A wave takes over that of the one whose place it takes.
  uint32_t number = 0;  // In its workgroup.
  GridPoint workgroup = {};
  uint64_t space = 0;  // As Accesses takes it.
};

class Path {
 public:
  virtual ~Path() = default;

  // The instruction after the one last given, or kNowhere when the wave has ended.
  virtual uint32_t Next() = 0;
  // Of the instruction last given, if that is a memory instruction.
  const Access& access() const { return access_; }

 protected:
  Path(const PathContext& context, const WaveIdentity& place);

  void Execute(uint32_t at);
  const PathContext& context() const { return context_; }
  SteppedWave& wave() const { return *wave_; }

 private:
  void Assume(const Fact& fact);

  PathContext context_;
  WaveIdentity place_;
  Runner::WaveHandle wave_;
  Access access_;
};

class ReplayedPath : public Path {
 public:
  ReplayedPath(const PathContext& context, const WaveIdentity& place, std::span<const uint32_t> instructions)
      : Path(context, place), rest_(instructions) {}

  uint32_t Next() override;

 private:
  std::span<const uint32_t> rest_;
};

// A branch follows, in this order: taken=, its loop's trip count, the value it tests, assume=, an earlier guess about
// that value, and a new guess.
class ExecutedPath : public Path {
 public:
  ExecutedPath(const PathContext& context, const WaveIdentity& place)
      : Path(context, place),
        program_(context.program),
        loops_(context.loops),
        inputs_(context.inputs),
        assumptions_(context.assumptions) {}

  uint32_t Next() override;

 private:
  struct LoopState {
    uint64_t iteration = 0;
    uint64_t idle = 0;            // Iterations in a row in which no known value that it compares has changed.
    bool has_progressed = false;  // In this iteration.
    std::set<uint32_t> compared;  // The arguments that its last vector comparison took.
  };

  uint32_t Successor(uint32_t at);
  void Enter(uint32_t at, uint32_t from);
  bool IsTest(uint32_t at) const;
  void NoteProgress(uint32_t at, uint64_t operands);
  std::optional<uint64_t> KnownOperands(const Operation& op) const;
  uint32_t Target(uint32_t at) const;
  bool IsTaken(uint32_t at);
  std::optional<bool> Decide(const Decisions& facts, Decision taken) const;
  void Remember(Decision taken, bool is_taken);
  std::optional<bool> Leaves(uint32_t at, LoopExit exit, Decision taken, std::optional<bool> known);
  void AddArgumentsOf(Word word, std::set<uint32_t>& offsets) const;
  void NoteCompared(const Operation& op, uint32_t loop);
  void NoteTrip(uint32_t loop, Decision taken);
  bool IsOverdue(uint32_t innermost) const;
  bool GuessBranch(uint32_t at, Decision taken);

  const Program& program_;
  const Loops& loops_;
  const Inputs& inputs_;
  Assumptions& assumptions_;
  uint32_t current_ = kNowhere;
  uint64_t jump_address_ = 0;  // Read before a call overwrites it.
  bool started_ = false;
  std::vector<uint32_t> returns_;
  absl::flat_hash_map<uint32_t, LoopState> loop_states_;
  std::set<uint32_t> overdue_;                      // Loops.
  absl::flat_hash_map<uint32_t, uint64_t> visits_;  // Of branches with taken=.
  // By comparison, and loop around it: the operands that it last had.
  absl::flat_hash_map<std::pair<uint32_t, uint32_t>, uint64_t> compared_;
  bool has_guessed_ = false;
  Random random_{1};
};

}  // namespace wavecnt::inline sim
