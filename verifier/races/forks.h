// The paths that wait at a branch that no value decides.
//
// Paths that come to a fork with the same addresses in their registers, and the same direct loads in flight, go on as
// one. So a loop is run until its ring of buffers has come round. Where there is no room for another state, a path is
// merged with the nearest. Each merge can only lose knowledge, so every search ends.
#pragma once

#include <absl/container/flat_hash_set.h>

#include <deque>
#include <optional>
#include <queue>

#include "verifier/races/search_limits.h"
#include "verifier/races/workgroup_state.h"

namespace wavecnt::inline verifier {

// A state that stands for all the paths that have been merged into it.
struct MergedState {
  WorkgroupState path;
  absl::flat_hash_set<uint32_t> variables = {};
  int changes = 0;
  bool is_coarse = false;  // Even its addresses keep none of their bits once they differ.

  // Returns whether it has changed. `choice` says whether the waves agree on which path is run.
  bool Merge(const WorkgroupState& other, WaveValues& values, LaneSlice& slice, Agreement choice);
};

class Forks {
 public:
  // What it costs is added to `work`.
  Forks(WaveValues& values, LaneSlice& slice, Agreement choice, int64_t& work)
      : values_(values), slice_(slice), choice_(choice), work_(work) {}

  // Takes the path over. False, with the path left, if it brings something new and there is no room to run that.
  bool Add(WorkgroupState& path, const ForkRoom& room);
  // The earliest goes first, so that paths have met before they go on.
  std::optional<WorkgroupState> Next();

 private:
  struct Waiting {
    MergedState state;
    uint64_t addressing = 0;
    uint64_t in_flight = 0;
    bool is_queued = false;
    int runs = 0;
  };
  using Turn = std::pair<uint32_t, size_t>;  // A block, and an index into `states_`.

  std::pair<int, int> Distance(const WorkgroupState& a, const WorkgroupState& b);
  void Queue(size_t index);

  WaveValues& values_;
  LaneSlice& slice_;
  Agreement choice_;
  int64_t& work_;
  std::deque<Waiting> states_;
  absl::flat_hash_map<Position, std::vector<size_t>> by_position_;
  std::priority_queue<Turn, std::vector<Turn>, std::greater<>> queue_;
};

}  // namespace wavecnt::inline verifier
