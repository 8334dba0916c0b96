// A GPU's timing, in shader cycles. The built-in values are in models/timing/*.json and docs/timing.md describes each.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "models/target.h"

namespace wavecnt::inline models {

// A name here is the key in the JSON files.
// clang-format off
#define WAVECNT_TIMING_PARAMETERS(X)                                                                                  \
  X(simds) X(simds_per_memory_pipe) X(wave_slots) X(vgprs_per_lane) X(vgpr_granule) X(sgprs_per_simd) X(lds_bytes)    \
  X(issue_cycles) X(control_gap) X(branch_taken) X(branch_not_taken) X(barrier_release) X(wave_launch_gap)            \
  X(valu_queue) X(valu_queue_slack) X(valu_to_execute) X(wave64_passes) X(valu_latency) X(wide_rate) X(quarter_rate)  \
  X(trans_rate) X(trans_latency) X(trans_has_own_pipe) X(double_rate) X(fast_double_rate) X(matrix_blocks_valu)       \
  X(matrix_latency) X(valu_to_memory) X(valu_to_lds) X(valu_to_scalar) X(valu_vcc_to_salu) X(salu_to_execute)         \
  X(salu_latency) X(salu_float_latency) X(salu_to_branch) X(salu_to_smem) X(salu_to_vmem) X(smem_hit) X(smem_miss)    \
  X(smem_rate) X(lds_latency) X(lds_rate) X(lds_bytes_per_cycle) X(lds_source_rate) X(lds_port_rate) X(lds_queue)     \
  X(vmem_rate) X(vmem_bytes_per_cycle) X(vmem_source_rate) X(vmem_queue) X(source_latency) X(vmem_default_latency)    \
  X(l0_latency) X(l1_latency) X(l2_latency) X(mall_latency) X(dram_latency) X(store_latency) X(invalidate_near)       \
  X(invalidate_far) X(writeback_near) X(writeback_far) X(export_latency) X(message_latency) X(lds_granule)            \
  X(line_bytes) X(l0_bytes) X(l1_bytes) X(l2_bytes) X(mall_bytes) X(vmem_phase_lanes) X(vmem_bytes_in_flight)         \
  X(clock_mhz) X(launch_ns) X(dispatch_gap) X(matrix_clock_drop) X(valu_pair_gap) X(lds_write_bytes_per_cycle) X(lds_return_rate) X(lds_port_queue) X(valu_sgpr_to_salu)                   \
  X(matrix_blocks_packed) X(end_awaits_stores) X(valu_to_any_memory) X(lds_far_percent) X(lds_unaligned_rate) X(stream_hit_percent) X(tiled_hit_percent) X(tiled_latency) X(vgpr_read_ahead) \
  X(l2_link_bytes_per_cycle) X(fence_rate) X(writeback_dirty) X(writeback_bytes_per_cycle) X(dram_idle_latency)

// These may have fractions.
#define WAVECNT_TIMING_BANDWIDTHS(X) X(l2_bytes_per_cycle) X(mall_bytes_per_cycle) X(dram_bytes_per_cycle)
// clang-format on

struct Timing {
#define WAVECNT_DECLARE(name) int64_t name = 0;
  WAVECNT_TIMING_PARAMETERS(WAVECNT_DECLARE)
#undef WAVECNT_DECLARE
#define WAVECNT_DECLARE(name) double name = 0;
  WAVECNT_TIMING_BANDWIDTHS(WAVECNT_DECLARE)
#undef WAVECNT_DECLARE

  std::string name;
  std::vector<std::string> checked_on;  // The GPUs whose traces it has been scored against.
};

Timing BuiltInTiming(const Gpu& gpu);

// Memory keeps its own speed, so the part of each latency that lies beyond L2 takes more cycles of a faster clock.
void SetClock(Timing& timing, int64_t clock_mhz);

// L2 is made of like slices, so a unit that has more of its room has as much more of its bandwidth, up to its link's.
void SetL2Share(Timing& timing, int64_t bytes);

// Overrides what the JSON text names. Throws std::invalid_argument, saying what is wrong.
void ApplyModelFile(std::string_view json, Timing& timing);

// A parameter by its name, which must be one. A value is rounded and clamped to what the parameter takes.
double ParameterOf(const Timing& timing, std::string_view name);
void SetParameter(Timing& timing, std::string_view name, double value);

// The whole built-in model, with the source of each value, as a file that ApplyModelFile takes.
std::string DumpTiming(const Gpu& gpu);

}  // namespace wavecnt::inline models
