#include "kernel/text/descriptor_block.h"

#include <algorithm>

#include "models/float_mode.h"
#include "models/register_blocks.h"

namespace wavecnt::inline kernel {
namespace {

// So that they round to the blocks that the assembled descriptor would ask for.
template <typename ReadField>
void ReadRegisterCounts(const ReadField& field, const Target& target, Descriptor& descriptor) {
  const int vgpr_block = VgprsInBlock(target, descriptor.wave_size);
  descriptor.vgprs = field(".amdhsa_next_free_vgpr", "workitem_vgpr_count", 0);
  descriptor.accum_offset = field(".amdhsa_accum_offset", "", 0);
  const int shared = HasSharedVgprs(target, descriptor.wave_size) ? field(".amdhsa_shared_vgpr_count", "", 0) : 0;
  descriptor.shared_vgprs = shared * kSharedVgprsInBlock;
  if (shared > 0) descriptor.vgprs = InWholeBlocks(descriptor.vgprs, vgpr_block) + descriptor.shared_vgprs;

  // Every reader of `sgprs` adds kReservedSgprs, and a kernel that reserves fewer may get a block less.
  descriptor.sgprs = field(".amdhsa_next_free_sgpr", "wavefront_sgpr_count", 0);
  if (AllocatesSgprs(target) && !target.Has(Capability::kOwnScratch) &&
      field(".amdhsa_reserve_flat_scratch", "", 1) == 0) {
    const bool has_xnack_mask = field(".amdhsa_reserve_xnack_mask", "", target.xnack ? 1 : 0) != 0;
    const int reserved = has_xnack_mask ? 4 : field(".amdhsa_reserve_vcc", "", 1) != 0 ? 2 : 0;
    const int given = InWholeBlocks(std::max(descriptor.sgprs + reserved, 1), SgprsInBlock(target));
    descriptor.sgprs = std::min(descriptor.sgprs, given - kReservedSgprs);
  }

  // In code object v2 the hardware goes by the counts of blocks, which are written apart from those of registers.
  const int vgpr_blocks = field("granulated_workitem_vgpr_count", "compute_pgm_rsrc1_vgprs", -1) + 1;
  const int sgpr_blocks = field("granulated_wavefront_sgpr_count", "compute_pgm_rsrc1_sgprs", -1) + 1;
  if (vgpr_blocks > 0) descriptor.vgprs = vgpr_blocks * vgpr_block;
  if (sgpr_blocks > 0) descriptor.sgprs = sgpr_blocks * 8 - kReservedSgprs;
}

}  // namespace

Descriptor DescriptorBlock::Finish(const Assembler& assembler, const Target& target) const {
  // Each field is looked up by its present name and by its name in code object v2.
  const auto field = [&](std::string_view name, std::string_view old_name, int fallback) {
    for (const auto& [key, expression] : entries_) {
      if (key != name && key != old_name) continue;
      const int64_t value = assembler.Resolve(expression, 0).value.value_or(fallback);
      return static_cast<int>(std::clamp<int64_t>(value, 0, 1 << 24));
    }
    return fallback;
  };
  Descriptor descriptor;
  descriptor.name = kernel_;
  const bool is_wave32 = field(".amdhsa_wavefront_size32", "", target.wave_size == 32 ? 1 : 0) != 0;
  descriptor.wave_size = !target.HasBothWaveSizes() ? target.wave_size : is_wave32 ? 32 : 64;
  ReadRegisterCounts(field, target, descriptor);
  if (const int size = field(".amdhsa_kernarg_size", "kernarg_segment_byte_size", 0); size > 0)
    descriptor.argument_bytes = size;
  descriptor.lds_bytes = field(".amdhsa_group_segment_fixed_size", "workgroup_group_segment_byte_size", 0);
  descriptor.thread_dimensions = 1 + field(".amdhsa_system_vgpr_workitem_id", "enable_vgpr_workitem_id", 0);
  descriptor.memory_ordered = field(".amdhsa_memory_ordered", "enable_mem_ordered", 1) != 0;
  descriptor.workgroup_processor_mode =
      field(".amdhsa_workgroup_processor_mode", "enable_wgp_mode", target.Has(Capability::kWave32) ? 1 : 0) != 0;
  descriptor.splits_workgroups = field(".amdhsa_tg_split", "tg_split", 0) != 0;

  descriptor.scratch_bytes = field(".amdhsa_private_segment_fixed_size", "workitem_private_segment_byte_size", 0);
  descriptor.has_dynamic_stack = field(".amdhsa_uses_dynamic_stack", "is_dynamic_callstack", 0) != 0;
  const int float_modes =
      field(".amdhsa_float_round_mode_32", "", 0) | field(".amdhsa_float_round_mode_16_64", "", 0) << 2 |
      field(".amdhsa_float_denorm_mode_32", "", 0) << 4 | field(".amdhsa_float_denorm_mode_16_64", "", 3) << 6;
  descriptor.mode = StartingMode(target, {.float_modes = field("", "float_mode", float_modes),
                                          .dx10_clamp = field(".amdhsa_dx10_clamp", "enable_dx10_clamp", 1) != 0,
                                          .ieee = field(".amdhsa_ieee_mode", "enable_ieee_mode", 1) != 0,
                                          .saturates_f16 = field(".amdhsa_fp16_overflow", "", 0) != 0});

  const auto is_asked_for = [&](size_t kind) {
    const std::string name(kUserSgprs[kind].name);
    return field(".amdhsa_user_sgpr_" + name, "enable_sgpr_" + name, 0) != 0;
  };
  PlaceUserSgprs(is_asked_for, descriptor);
  descriptor.preload_dwords = std::min(field(".amdhsa_user_sgpr_kernarg_preload_length", "", 0), 32);
  descriptor.preload_offset = field(".amdhsa_user_sgpr_kernarg_preload_offset", "", 0);
  const int user_sgprs =
      field(".amdhsa_user_sgpr_count", "user_sgpr_count", descriptor.preload_first_sgpr + descriptor.preload_dwords);
  const auto has_id = [&](size_t dimension) {
    if (dimension == kScratchWaveOffset) {
      return field(".amdhsa_system_sgpr_private_segment_wavefront_offset",
                   "enable_sgpr_private_segment_wave_byte_offset", 0) != 0;
    }
    const std::string name =
        dimension == kWorkgroupInfo ? "sgpr_workgroup_info" : std::string("sgpr_workgroup_id_") + "xyz"[dimension];
    return field(".amdhsa_system_" + name, "enable_" + name, dimension == 0 ? 1 : 0) != 0;
  };
  PlaceWorkgroupIds(std::min(user_sgprs, 63), has_id, descriptor);
  return descriptor;
}

}  // namespace wavecnt::inline kernel
