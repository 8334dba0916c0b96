#include "reports/scratch_use.h"

#include <algorithm>

namespace wavecnt::inline reports {

// A compiler may copy the resource elsewhere. It then adds the wave's offset to the copy.
ScratchUse::ScratchUse(const Program& program, const Function& function) {
  const std::optional<Descriptor>& descriptor = function.descriptor;
  if (!descriptor || !descriptor->scratch_buffer || (descriptor->scratch_bytes == 0 && !descriptor->has_dynamic_stack))
    return;
  resources_ = {*descriptor->scratch_buffer};
  if (!descriptor->scratch_wave_offset) return;
  const RegisterRange offset = {static_cast<uint16_t>(*descriptor->scratch_wave_offset), 1};
  for (uint32_t at = function.entry(); at < function.blocks.front().end && !program.op(at).Writes(offset); ++at) {
    const Operation& op = program.op(at);
    if (op.action.function == ScalarFunction::kAdd && op.Reads(offset))
      resources_.push_back(op.Find(Role::kDestination).first);
  }
}

bool ScratchUse::Has(const Operation& op) const {
  return op.Has(Trait::kScratch) || (op.IsVmem() && op.Has(Trait::kBuffer) &&
                                     std::ranges::count(resources_, op.Find(Role::kDescriptor).first) > 0);
}

}  // namespace wavecnt::inline reports
