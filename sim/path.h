// The instructions that a wave runs, one after another.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <map>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <set>
#include "analysis/loops.h"
#include "analysis/tested_values.h"
#include "sim/assumptions.h"
#include "support/random.h"

namespace wavecnt {

class Path {
 public:
  virtual ~Path() = default;

  // The instruction after the one last given, or kNowhere when the wave has ended.
  virtual uint32_t Next() = 0;
};

class ReplayedPath : public Path {
 public:
  explicit ReplayedPath(std::span<const uint32_t> instructions) : rest_(instructions) {}

  uint32_t Next() override {
    if (rest_.empty()) return kNowhere;
    return std::exchange(rest_, rest_.subspan(1)).front();
  }

 private:
  std::span<const uint32_t> rest_;
};

// What is known of a kernel's launch. All its waves share it.
struct Inputs {
  std::vector<std::optional<uint64_t>> trips;  // By loop.
  std::vector<RegisterSetting> registers;
  std::map<uint32_t, uint8_t> argument_bytes;  // By offset.

  std::optional<uint32_t> ArgumentAt(uint32_t offset, uint32_t size) const;
};

// Runs the scalar instructions for their values. A branch follows, in this order: taken=, its loop's trip count, the
// value it tests, an earlier guess about that value, and a new guess.
class ExecutedPath : public Path {
 public:
  ExecutedPath(const Program& program, const Function& function, const Loops& loops, const Inputs& inputs,
               Assumptions& assumptions);

  uint32_t Next() override;

 private:
  struct LoopState {
    uint64_t iteration = 0;
    uint64_t idle = 0;  // Iterations in a row in which no known value that it compares has changed.
    uint64_t progress_seen = 0;
  };

  uint32_t Successor(uint32_t at);
  void Enter(uint32_t at, uint32_t from);
  void Execute(uint32_t at);
  std::optional<uint32_t> ArgumentLoadedBy(const Operation& op);
  void LoadArguments(const Operation& op, uint32_t offset);
  uint32_t Target(uint32_t at) const;
  bool IsTaken(uint32_t at);
  std::optional<bool> Leaves(uint32_t at, LoopExit exit, std::optional<bool> known);
  bool IsOverdue(uint32_t innermost) const;
  bool GuessBranch(uint32_t at);

  const Program& program_;
  const Function& function_;
  const Loops& loops_;
  const Inputs& inputs_;
  Assumptions& assumptions_;
  TestedValues values_;
  uint32_t current_ = kNowhere;
  ScalarValues::Value jump_address_;  // Read before a call overwrites it.
  bool started_ = false;
  std::vector<uint32_t> returns_;
  absl::flat_hash_map<uint32_t, LoopState> loop_states_;
  std::set<uint32_t> overdue_;                        // Loops.
  absl::flat_hash_map<uint32_t, uint64_t> visits_;    // Of branches with taken=.
  absl::flat_hash_map<uint32_t, uint64_t> compared_;  // The operands that each comparison last had.
  uint64_t progress_ = 0;
  bool has_guessed_ = false;
  Random random_{1};
};

}  // namespace wavecnt
