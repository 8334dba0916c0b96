// Counts one wave's laps of each loop, and says when a loop has had enough of them.
//
// A loop has fuel for its trip count, or for the default one. The default is filled up again by each lap that compares
// a known value which has changed, since that loop is counting toward an end of its own.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <span>

#include "sim/paths/path.h"

namespace wavecnt::inline sim {

class LoopFuel {
 public:
  struct Spent {
    uint32_t loop = kNowhere;
    bool is_stuck = false;  // It has gone on for long, although every guess has been for its exit.
  };

  LoopFuel(const Loops& loops, const Inputs& inputs) : loops_(loops), inputs_(inputs) {}

  // The wave has come to `at`, which is in `loop`, from an instruction in `earlier_loop`.
  void Enter(uint32_t at, uint32_t loop, uint32_t earlier_loop);
  // `operands` is a hash of what the instruction compares. `calls` have led the wave there.
  void NoteComparison(uint32_t at, uint64_t operands, std::span<const uint32_t> calls);

  // From 1.
  uint64_t LapOf(uint32_t loop) const;
  // The outermost loop around the instruction that is out of fuel. One that is stuck comes first.
  Spent SpentAround(uint32_t at) const;

 private:
  struct Laps {
    uint64_t count = 0;
    uint64_t idle = 0;            // In a row, in which no known value that it compares has changed.
    bool has_progressed = false;  // In this one.
  };

  void StartLap(uint32_t loop);

  const Loops& loops_;
  const Inputs& inputs_;
  absl::flat_hash_map<uint32_t, Laps> laps_;
  std::vector<Spent> spent_;
  // By comparison, and loop around it: the operands that it last had.
  absl::flat_hash_map<std::pair<uint32_t, uint32_t>, uint64_t> compared_;
};

}  // namespace wavecnt::inline sim
