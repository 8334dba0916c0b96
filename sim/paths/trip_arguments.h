// Finds the kernel arguments that a loop's length depends on, so that a report can say which ones to give.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <set>

#include "sim/paths/followed_wave.h"

namespace wavecnt::inline sim {

class TripArguments {
 public:
  explicit TripArguments(const FollowedWave& wave) : wave_(wave) {}

  // Before a vector comparison in the loop runs. The mask that it gives does not say what it was made from.
  void NoteCompared(const Operation& comparison, uint32_t loop);
  // Tells the assumptions, if they do not know yet. `test` decides the loop's exit.
  void Report(uint32_t loop, Word test);

 private:
  bool IsWanted(uint32_t loop) const;
  void AddArgumentsOf(Word word, std::set<uint32_t>& offsets) const;

  const FollowedWave& wave_;
  absl::flat_hash_map<uint32_t, std::set<uint32_t>> compared_;  // By loop, in its last vector comparison.
};

}  // namespace wavecnt::inline sim
