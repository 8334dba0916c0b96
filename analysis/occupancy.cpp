#include "analysis/occupancy.h"

#include <algorithm>
#include <array>
#include <utility>

#include "kernel/metadata.h"

namespace wavecnt::inline analysis {
namespace {

constexpr int kLargestWorkgroup = 1024;
constexpr int64_t kTrapHandlerSgprs = 16;  // The HSA runtime always installs one.
constexpr int64_t kBarriersPerCu = 16;

int64_t RoundUp(int64_t value, int64_t multiple) { return (value + multiple - 1) / multiple * multiple; }

}  // namespace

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

int64_t SimdsOfWorkgroup(const Program& program, const Function& function, const Timing& timing) {
  const bool half_unit = program.target.Has(Capability::kWorkgroupProcessor) && function.descriptor &&
                         !function.descriptor->workgroup_processor_mode;
  return std::max<int64_t>(1, timing.simds / (half_unit ? 2 : 1));
}

Occupancy OccupancyOf(const Program& program, const Function& function, const Descriptor& descriptor,
                      const Timing& timing, int64_t simds, int64_t group_waves) {
  const Target& target = program.target;
  Occupancy occupancy = {timing.wave_slots * simds};
  const auto limit = [&](int64_t most, std::string_view why) {
    if (most < occupancy.waves) occupancy = {most, std::string(why)};
  };
  // A large file has half as many registers again, and hands them out in steps half as large again.
  const int64_t halves = target.Has(Quirk::kLargeVectorFile) ? 3 : 2;
  const int64_t per_lane = int64_t{2} * target.Halves();
  const int64_t granule = std::max<int64_t>(1, timing.vgpr_granule * halves / per_lane);
  const int64_t vgprs = RoundUp(std::max(descriptor.vgprs, VgprsUsed(program, function)), granule);
  limit(timing.vgprs_per_lane * halves / per_lane / vgprs * simds, "its VGPRs");
  if (timing.sgprs_per_simd > 0) {
    const int64_t block = target.Has(Capability::kSgprBlocksOf16) ? 16 : 8;
    const int64_t sgprs = RoundUp(std::max(descriptor.sgprs + kReservedSgprs, 1), block) + kTrapHandlerSgprs;
    limit(timing.sgprs_per_simd / sgprs * simds, "its SGPRs");
  }
  // A workgroup of several waves is given a barrier, whether or not its code uses it.
  const int64_t barriers = kBarriersPerCu * (target.Has(Capability::kWorkgroupProcessor) ? 2 : 1);
  if (group_waves > 1) limit(barriers * simds / timing.simds * group_waves, "the unit's barriers");
  if (descriptor.lds_bytes > 0) {
    const int64_t groups = timing.lds_bytes * simds / timing.simds / RoundUp(descriptor.lds_bytes, timing.lds_granule);
    limit(std::cmp_greater(descriptor.lds_bytes, MostLdsBytes(target)) ? 0 : groups * group_waves, "its LDS");
  }
  if (occupancy.waves < group_waves) return {group_waves, occupancy.limit, false};
  // Where a wave more would fit on each SIMD, it is the rounding to whole workgroups that keeps it out.
  const int64_t spare = occupancy.waves % group_waves;
  if (spare >= simds) {
    const bool by_slots = occupancy.waves == timing.wave_slots * simds;
    occupancy.limit = by_slots ? "its workgroup size" : occupancy.limit + " and its workgroup size";
  }
  occupancy.waves -= spare;
  return occupancy;
}

WavesPerSimd::WavesPerSimd(const Program& program) : program_(program), timing_(BuiltInTiming(*program.target.gpu)) {}

std::optional<int64_t> WavesPerSimd::Of(const Function& function) const {
  if (!function.descriptor) return std::nullopt;
  const int wave_size = program_.target.wave_size;
  const KernelMetadata* metadata = MetadataOf(program_, function);
  const int stated = metadata == nullptr ? 0 : metadata->workgroup_size;
  const int64_t simds = SimdsOfWorkgroup(program_, function, timing_);
  const auto waves = [&](int threads) {
    const int64_t group_waves = RoundUp(threads, wave_size) / wave_size;
    return OccupancyOf(program_, function, *function.descriptor, timing_, simds, group_waves).waves;
  };
  // A workgroup too large for the registers cannot be launched.
  Descriptor without_lds = *function.descriptor;
  without_lds.lds_bytes = 0;
  const int64_t by_registers = OccupancyOf(program_, function, without_lds, timing_, simds, 1).waves;
  return RoundUp(std::min(by_registers, waves(stated > 0 ? stated : kLargestWorkgroup)), simds) / simds;
}

}  // namespace wavecnt::inline analysis
