// Decides one wave's conditional branches, where there is no data. A branch follows the first of these that applies:
//
//   1. taken=
//   2. the nearest exit, in a loop that is out of fuel
//   3. its loop's trip count, if it is an exit
//   4. the value that it tests
//   5. a guess
//
// The second is what ends every loop that guesses would keep going. It overrules a known value only once the loop is
// stuck, since that value may come from an earlier guess.
#pragma once

#include <absl/container/flat_hash_map.h>

#include "sim/paths/followed_wave.h"
#include "sim/paths/loop_fuel.h"
#include "sim/paths/trip_arguments.h"

namespace wavecnt::inline sim {

class BranchPolicy {
 public:
  // `calls` are those that have led the wave to where it is.
  BranchPolicy(FollowedWave& wave, const std::vector<uint32_t>& calls)
      : wave_(wave),
        context_(wave.context()),
        calls_(calls),
        fuel_(context_.loops, context_.inputs),
        arguments_(wave) {}

  // Before each instruction that is not quiet.
  void Enter(uint32_t at, uint32_t from) {
    const Loops& loops = context_.loops;
    const uint32_t loop = loops.Innermost(at);
    if (loop == kNowhere) return;
    const uint32_t earlier_loop = from == kNowhere ? kNowhere : loops.Innermost(from);
    if (loop != earlier_loop || loops[loop].header == at) fuel_.Enter(at, loop, earlier_loop);
    if (context_.runner->Runs(at)) NoteIfTest(at, loop);
  }
  bool IsTaken(uint32_t at);

 private:
  struct Branch {
    uint32_t at = 0;
    Decision taken = {};
    std::optional<bool> known;
    LoopExit exit;
  };

  void NoteIfTest(uint32_t at, uint32_t loop);
  bool IsTest(uint32_t at) const;
  std::optional<uint64_t> KnownOperands(const Operation& op) const;

  bool ByShare(const Branch& branch, double share);
  std::optional<bool> ByFuel(const Branch& branch);
  std::optional<bool> ByTrips(const Branch& branch);
  bool ByGuess(const Branch& branch);

  bool MayBeMisled(const Branch& branch) const;
  bool UsualWay(uint32_t at) const;
  void NoteTrips(uint32_t loop, const Branch& exit);
  bool NoteGuess(uint32_t at, bool is_taken);

  FollowedWave& wave_;
  const PathContext& context_;
  const std::vector<uint32_t>& calls_;
  LoopFuel fuel_;
  TripArguments arguments_;
  absl::flat_hash_map<uint32_t, uint64_t> visits_;                                    // Of branches with taken=.
  absl::flat_hash_map<std::pair<uint32_t, uint32_t>, std::optional<bool>> ways_out_;  // By loop and branch.
  uint32_t latest_counted_ = kNowhere;                                                // A loop.
  bool has_guessed_ = false;
};

}  // namespace wavecnt::inline sim
