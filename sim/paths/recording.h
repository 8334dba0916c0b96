// What the waves of a launch do on the user's data: where they jump, and what they touch.
//
// The simulator looks at few of a grid's workgroups, so each is run in the emulator when it is first asked for, alone,
// on the memory that the launch starts with. That is wrong for workgroups that take tickets from a counter or wait for
// one another. Once one is seen to, the whole grid is run, side by side.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <memory>
#include <vector>

#include "emulator/watched_launch.h"
#include "sim/paths/recorded_accesses.h"

namespace wavecnt::inline sim {

// A jump or an access.
struct RecordedMove {
  uint32_t at = 0;
  uint32_t next = kNowhere;  // After a jump.
};

struct RecordedWave {
  std::vector<RecordedMove> moves;
  std::vector<Access> accesses;  // For each of those moves that is one.
};

struct RecordedWorkgroup {
  std::vector<RecordedWave> waves;
  bool has_ended = false;
  uint64_t instructions = 0;  // For each wave, that the run was given.
};

struct WorkgroupLength {
  uint64_t longest_wave = 0;  // In instructions.
  uint64_t all_waves = 0;
};

// All of it throws UnfinishedRun.
class Recording {
 public:
  // `resident` is how many workgroups the device holds at once.
  Recording(WatchedLaunch& launch, const Timing& timing, uint64_t resident)
      : launch_(launch), resident_(resident), accesses_(launch.program().target, timing) {}

  const Program& program() const { return launch_.program(); }
  uint32_t entry() const { return launch_.entry(); }

  // It may end after about `instructions` of each wave.
  std::shared_ptr<const RecordedWorkgroup> Of(const GridPoint& workgroup, uint64_t instructions);
  WorkgroupLength LengthOf(const GridPoint& workgroup);

 private:
  class Recorder;

  void RecordWholeGrid();

  WatchedLaunch& launch_;
  uint64_t resident_;
  RecordedAccesses accesses_;
  absl::flat_hash_map<uint64_t, std::shared_ptr<const RecordedWorkgroup>> workgroups_;
  absl::flat_hash_map<uint64_t, WorkgroupLength> lengths_;
  size_t kept_bytes_ = 0;
};

}  // namespace wavecnt::inline sim
