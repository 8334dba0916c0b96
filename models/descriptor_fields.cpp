#include "models/descriptor_fields.h"

#include <array>

namespace wavecnt::inline models {
namespace {

using enum Family;

constexpr Families kAll = FamiliesFrom(kGfx6);
constexpr Families kRdna = FamiliesFrom(kGfx101);
constexpr Families kUnified = FamiliesWith(Capability::kUnifiedAccumulators);
constexpr Families kOwnScratch = FamiliesWith(Capability::kOwnScratch);

constexpr auto kFields = std::to_array<DescriptorField>({
    {"group_segment_fixed_size", 0, 0, 32, kAll, true},
    {"private_segment_fixed_size", 4, 0, 32},
    {"kernarg_size", 8, 0, 32},
    {"accum_offset", 44, 0, 6, kUnified, true, 4, 1},
    {"tg_split", 44, 16, 1, kUnified},
    {"shared_vgpr_count", 44, 0, 4, Families::Range(kGfx101, kGfx11)},
    {"inst_pref_size", 44, 4, 6, {kGfx11}},
    {"inst_pref_size", 44, 4, 8, FamiliesFrom(kGfx12)},
    {"named_barrier_count", 44, 14, 3, FamiliesFrom(kGfx125), false, 4},
    {"float_round_mode_32", 48, 12, 2},
    {"float_round_mode_16_64", 48, 14, 2},
    {"float_denorm_mode_32", 48, 16, 2},
    {"float_denorm_mode_16_64", 48, 18, 2, kAll, true},
    {"dx10_clamp", 48, 21, 1, Families::Range(kGfx6, kGfx11), true},
    {"round_robin_scheduling", 48, 21, 1, FamiliesFrom(kGfx12)},
    {"ieee_mode", 48, 23, 1, Families::Range(kGfx6, kGfx11), true},
    {"fp16_overflow", 48, 26},
    {"workgroup_processor_mode", 48, 29, 1, FamiliesWith(Capability::kWorkgroupProcessor), true},
    {"memory_ordered", 48, 30, 1, kRdna, true},
    {"forward_progress", 48, 31, 1, kRdna, true},
    {"enable_private_segment", 52, 0, 1, kOwnScratch},
    {"system_sgpr_private_segment_wavefront_offset", 52, 0, 1, kAll - kOwnScratch},
    {"user_sgpr_count", 52, 1, 5, Families::Range(kGfx6, kGfx12), true},
    {"user_sgpr_count", 52, 1, 6, FamiliesFrom(kGfx125), true},
    {"system_sgpr_workgroup_id_x", 52, 7, 1, kAll, true},
    {"system_sgpr_workgroup_id_y", 52, 8},
    {"system_sgpr_workgroup_id_z", 52, 9},
    {"system_sgpr_workgroup_info", 52, 10},
    {"system_vgpr_workitem_id", 52, 11, 2},
    {"exception_fp_ieee_invalid_op", 52, 24},
    {"exception_fp_denorm_src", 52, 25},
    {"exception_fp_ieee_div_zero", 52, 26},
    {"exception_fp_ieee_overflow", 52, 27},
    {"exception_fp_ieee_underflow", 52, 28},
    {"exception_fp_ieee_inexact", 52, 29},
    {"exception_int_div_zero", 52, 30},
    {"user_sgpr_private_segment_buffer", 56, 0},
    {"user_sgpr_dispatch_ptr", 56, 1},
    {"user_sgpr_queue_ptr", 56, 2},
    {"user_sgpr_kernarg_segment_ptr", 56, 3},
    {"user_sgpr_dispatch_id", 56, 4},
    {"user_sgpr_flat_scratch_init", 56, 5},
    {"user_sgpr_private_segment_size", 56, 6},
    {"wavefront_size32", 56, 10, 1, kRdna, true},
    {"uses_dynamic_stack", 56, 11},
    {"user_sgpr_kernarg_preload_length", 56, 16, 7},
    {"user_sgpr_kernarg_preload_offset", 56, 23, 9},
});

}  // namespace

std::span<const DescriptorField> DescriptorFields() { return kFields; }

}  // namespace wavecnt::inline models
