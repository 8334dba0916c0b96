// One quick pass over a function, which tells each check of validity whether it has anything to look at. Most code
// costs them no more than this.
#pragma once

#include <vector>

#include "analysis/allocation.h"
#include "verifier/validity/register_mask.h"

namespace wavecnt::inline verifier {

// Blocks may share instructions, so an instruction is met in one of them.
struct BlockPlace {
  uint32_t block = 0;
  uint32_t at = 0;
};

struct Inventory {
  RegisterCounts named;
  // Some instruction reads a register that no path to it has set, unless it has come round a loop.
  bool reads_unset = false;
  // How far past its base register a scalar load reaches, and whether its base may be other than the arguments' start.
  int64_t scalar_load_reach = 0;
  bool moves_argument_pointer = false;
  // The instructions that name a lane, but for those with a constant that the wave has.
  std::vector<BlockPlace> lane_selections;
};

Inventory TakeInventory(const Program& program, const Function& function);

// The registers that hold leftovers when a wave of the kernel starts.
RegisterMask UnsetAtEntry(const Target& target, const Descriptor& descriptor);

// ds_permute_b32 and ds_bpermute_b32.
inline bool PermutesByIndex(const Operation& op) {
  return op.IsLds() && !op.traits.HasAny({Trait::kTouchesLds, Trait::kGds}) && !op.Find(Role::kAddress).empty() &&
         !op.Find(Role::kData).empty() && !op.Find(Role::kDestination).empty();
}

// All that a write to it may change: with an index that is not known, the rest of its file.
inline void RemoveWritten(const Operand& operand, RegisterMask& mask) {
  mask.Remove(operand.registers);
  if (!operand.indexed) return;
  const int end = operand.registers.IsVector() ? kRegisterCount : kScalarRegisterCount;
  for (int reg = operand.registers.end(); reg < end; ++reg) mask.Remove(Registers(reg));
}

}  // namespace wavecnt::inline verifier
