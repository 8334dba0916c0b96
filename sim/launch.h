// Which waves a unit holds: from the flags, from a trace, or from what the kernel's resources allow.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/grid.h"
#include "sim/run_options.h"

namespace wavecnt::inline sim {

struct WaveLaunch {
  uint32_t id = 0;
  int simd = 0;
  Cycle start = 0;
  size_t workgroup = 0;  // Among those that the unit holds at once.
  uint32_t number = 0;   // In that workgroup.
  const ReplayedWave* replay = nullptr;
};

struct QueuedWorkgroup {
  GridPoint id = {};
  bool is_in_first_round = true;
  double bandwidth = 1;  // As in Surroundings.
  uint64_t space = 0;    // As Accesses takes it.
};

struct Launch {
  std::vector<WaveLaunch> waves;  // Those that it starts with, oldest first.
  // Of a grid: the workgroups of those waves, and then those that take their places.
  std::vector<QueuedWorkgroup> queue;
  WorkgroupShape shape = {1, 1, 1};
  int64_t group_waves = 0;      // 0 if all the waves are one workgroup.
  int simds = 1;                // That have a wave.
  int64_t unit_simds = 1;       // That a workgroup may spread over.
  int64_t slots = INT64_MAX;    // On each SIMD.
  bool spans_halves = false;    // A workgroup's waves are in both halves of a workgroup processor, and its LDS in one.
  bool joins_on_start = false;  // A barrier waits only for the waves that have started.
  std::optional<int> dynamic_lds_bytes;
  std::optional<OccupancySummary> occupancy;
  std::vector<std::string> assumptions;
};

// Throws InputError if a launch is described, and one workgroup needs more than a unit has.
Launch PlanLaunch(const Program& program, const Function& function, const KernelMetadata* metadata,
                  const Timing& timing, const SimulationOptions& options);

// The options must have a device and a grid.
DealtGrid DealGrid(const Launch& launch, const Timing& timing, const SimulationOptions& options);

}  // namespace wavecnt::inline sim
