#include "sim/launch.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace wavecnt {
namespace {

int64_t RoundUp(int64_t value, int64_t multiple) { return (value + multiple - 1) / multiple * multiple; }

// On gfx908 the AGPRs are a file of their own; later they follow the VGPRs.
int VgprsUsed(const Program& program, const Function& function) {
  std::array<int, 2> used = {1, 0};
  for (const Block& block : function.blocks) {
    for (uint32_t at = block.begin; at < block.end; ++at) {
      for (const Operand& operand : program.op(at).operands) {
        const bool accumulator = operand.registers.first >= kAgpr0;
        int& most = used[accumulator ? 1 : 0];
        most = std::max(most, operand.registers.end() - (accumulator ? kAgpr0 : kVgpr0));
      }
    }
  }
  return program.target.Has(Capability::kSeparateAccumulators) ? std::max(used[0], used[1]) : used[0] + used[1];
}

struct Occupancy {
  int64_t waves = 0;  // On all the SIMDs.
  std::string_view limit = "the wave slots";

  void Limit(int64_t most, std::string_view why) {
    if (most < waves) *this = {most, why};
  }
};

Occupancy OccupancyOf(const Program& program, const Function& function, const Descriptor& descriptor,
                      const Timing& timing, int64_t simds, int64_t group_waves) {
  const Target& target = program.target;
  Occupancy occupancy = {timing.wave_slots * simds};
  // A large file has half as many registers again, and hands them out in steps half as large again.
  const int64_t halves = target.Has(Quirk::kLargeVectorFile) ? 3 : 2;
  const int64_t per_lane = int64_t{2} * target.Halves();
  const int64_t granule = std::max<int64_t>(1, timing.vgpr_granule * halves / per_lane);
  const int64_t vgprs = RoundUp(std::max(descriptor.vgprs, VgprsUsed(program, function)), granule);
  occupancy.Limit(timing.vgprs_per_lane * halves / per_lane / vgprs * simds, "its VGPRs");
  if (timing.sgprs_per_simd > 0) {
    occupancy.Limit(timing.sgprs_per_simd / RoundUp(descriptor.sgprs + kReservedSgprs, 8) * simds, "its SGPRs");
  }
  if (descriptor.lds_bytes > 0) {
    occupancy.Limit(timing.lds_bytes * simds / timing.simds / RoundUp(descriptor.lds_bytes, 512) * group_waves,
                    "its LDS");
  }
  occupancy.waves = std::max(group_waves, occupancy.waves / group_waves * group_waves);
  return occupancy;
}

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
    const bool half_unit = program.target.Has(Capability::kWorkgroupProcessor) && function.descriptor &&
                           !function.descriptor->workgroup_processor_mode;
    const int64_t simds = std::min<int64_t>(
        options.simds.value_or(std::max<int64_t>(1, timing.simds / (half_unit ? 2 : 1))), timing.simds);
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
