#include "sim/launch.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include "analysis/occupancy.h"

namespace wavecnt {
namespace {

int64_t RoundUp(int64_t value, int64_t multiple) { return (value + multiple - 1) / multiple * multiple; }

void PlanReplay(const std::vector<ReplayedWave>& replay, const Timing& timing, Launch& launch) {
  std::set<int> simds;
  for (const ReplayedWave& wave : replay) {
    const auto simd = static_cast<int>(wave.simd % timing.simds);
    launch.waves.push_back({.id = wave.id, .simd = simd, .start = wave.start, .replay = &wave});
    simds.insert(simd);
  }
  std::ranges::stable_sort(launch.waves, {}, &WaveLaunch::start);
  launch.simds = static_cast<int>(simds.size());
}

}  // namespace

Launch PlanLaunch(const Program& program, const Function& function, const KernelMetadata* metadata,
                  const Timing& timing, const SimulationOptions& options) {
  const bool replays = !options.replay.empty();
  const int size = options.workgroup_size.value_or(metadata != nullptr && !replays ? metadata->workgroup_size : 0);
  const int64_t group_waves = RoundUp(size, program.target.wave_size) / program.target.wave_size;
  Launch launch;
  if (replays) {
    PlanReplay(options.replay, timing, launch);
    launch.joins_on_start = group_waves == 0;
  } else {
    const int64_t simds =
        std::min<int64_t>(options.simds.value_or(SimdsOfWorkgroup(program, function, timing)), timing.simds);
    int64_t waves = std::max<int64_t>(group_waves, 1);
    if (options.waves) {
      waves = *options.waves * simds;
    } else if (function.descriptor) {
      const Occupancy occupancy = OccupancyOf(program, function, *function.descriptor, timing, simds, waves);
      waves = occupancy.waves;
      launch.explanation =
          fmt::format("{} waves are resident, as many as {} allow; set it with --waves", waves, occupancy.limit);
    } else {
      launch.explanation = fmt::format("with no kernel descriptor, {} alone; set it with --waves",
                                       waves == 1 ? "one wave runs" : "one workgroup runs");
    }
    for (int64_t wave = 0; wave < waves; ++wave) {
      launch.waves.push_back(
          {static_cast<uint32_t>(wave), static_cast<int>(wave % simds), wave * timing.wave_launch_gap});
    }
    launch.simds = static_cast<int>(std::min(simds, waves));
  }
  for (size_t wave = 0; group_waves > 0 && wave < launch.waves.size(); ++wave) {
    launch.waves[wave].workgroup = wave / static_cast<size_t>(group_waves);
  }
  return launch;
}

}  // namespace wavecnt
