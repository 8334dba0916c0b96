#include "verifier/validity/inventory.h"

#include <algorithm>

namespace wavecnt::inline verifier {
namespace {

class InventoryTaker {
 public:
  InventoryTaker(const Program& program, const Function& function)
      : program_(program),
        function_(function),
        argument_pointer_(function.descriptor ? function.descriptor->kernarg_pointer.value_or(-1) : -1) {}

  // Blocks are in reverse post-order, so each comes after all the ways into it but for those that close a loop.
  Inventory Run() && {
    const std::vector<Block>& blocks = function_.blocks;
    const RegisterMask at_entry =
        function_.descriptor ? UnsetAtEntry(program_.target, *function_.descriptor) : RegisterMask();
    std::vector<RegisterMask> unset(blocks.size(), at_entry);
    for (uint32_t index = 0; index < blocks.size(); ++index) {
      const Block& block = blocks[index];
      for (uint32_t at = block.begin; at < block.end; ++at) Visit({index, at}, unset[index]);
      if (program_.instructions[block.end - 1].transfer == Transfer::kCall) unset[index] = {};
      for (const Edge edge : block.successors) {
        if (edge.block > index) unset[edge.block] &= unset[index];
      }
    }
    return std::move(inventory_);
  }

 private:
  void Visit(BlockPlace place, RegisterMask& unset) {
    program_.PrefetchAhead(place.at);
    const Operation& op = program_.op(place.at);
    bool touches_unset = false;
    for (const Operand& operand : op.operands) {
      inventory_.named.Add(operand.registers);
      touches_unset |= operand.indexed || unset.HasAny(operand.registers);
    }
    if (touches_unset) VisitFirstUse(op, unset);
    if (op.IsSmem()) VisitScalarLoad(op);
    if (op.IsSalu() && argument_pointer_ >= 0 && op.Reads(Registers(argument_pointer_)))
      inventory_.moves_argument_pointer = true;
    if (SelectsLane(op)) inventory_.lane_selections.push_back(place);
  }

  void VisitFirstUse(const Operation& op, RegisterMask& unset) {
    for (const Operand& operand : op.operands) {
      if (operand.written || operand.role == Role::kOldValue) continue;
      // A packed instruction that repeats one word names the other too.
      if (op.Has(Trait::kPackedFloat) ? unset.HasAll(operand.registers) : unset.HasAny(operand.registers))
        inventory_.reads_unset = true;
    }
    for (const Operand& operand : op.operands) {
      if (operand.written) RemoveWritten(operand, unset);
    }
  }

  void VisitScalarLoad(const Operation& op) {
    const int64_t end = ScalarOffsetBytes(program_.target, op) + int64_t{4} * op.Find(Role::kDestination).count;
    inventory_.scalar_load_reach = std::max(inventory_.scalar_load_reach, end);
    if (!op.Find(Role::kOffset).empty()) inventory_.moves_argument_pointer = true;
  }

  bool SelectsLane(const Operation& op) const {
    if (op.Is(Special::kReadLane) || op.Is(Special::kWriteLane))
      return !op.constants[1] || *op.constants[1] >= program_.target.wave_size;
    return PermutesByIndex(op);
  }

  const Program& program_;
  const Function& function_;
  int argument_pointer_;
  Inventory inventory_;
};

}  // namespace

Inventory TakeInventory(const Program& program, const Function& function) {
  return InventoryTaker(program, function).Run();
}

// The system SGPRs follow the user SGPRs with no gap. EXEC, the trap registers and FLAT_SCRATCH count as set.
RegisterMask UnsetAtEntry(const Target& target, const Descriptor& descriptor) {
  int given = descriptor.preload_first_sgpr + descriptor.preload_dwords;
  const auto& ids = descriptor.workgroup_ids;
  for (const auto& reg : {ids[0], ids[1], ids[2], descriptor.workgroup_info, descriptor.scratch_wave_offset})
    given = std::max(given, reg.value_or(-1) + 1);
  const int thread_ids = target.Has(Capability::kPackedThreadIds) ? 1 : std::clamp(descriptor.thread_dimensions, 1, 3);
  RegisterMask unset;
  unset.Add(given, kVccPair.end());
  unset.Add(kM0);
  unset.Add(kScc);
  unset.Add(kVgpr0 + thread_ids, kRegisterCount);
  return unset;
}

}  // namespace wavecnt::inline verifier
