#include "lanes/scratch_buffer.h"

#include <algorithm>

#include "lanes/cells.h"
#include "models/fences.h"

namespace wavecnt::inline lanes {
namespace {

constexpr int kResourceWords = 4;

bool MayChange(const Operation& op, RegisterRange registers) {
  return std::ranges::any_of(
      op.operands, [&](const Operand& operand) { return operand.written && ReachOf(operand).Overlaps(registers); });
}

// Where a kernel's first instructions copy all of `given` to, before they do anything else with either. Empty if
// nowhere.
RegisterRange CopyOfResource(const Program& program, const Block& entry, RegisterRange given, uint32_t& after_copy) {
  RegisterRange copy;
  Cells copied;
  int words = 0;
  for (uint32_t at = entry.begin; at < entry.end && words < kResourceWords; after_copy = ++at) {
    const Operation& op = program.op(at);
    const RegisterRange from = op.Find(Role::kSource0);
    const RegisterRange to = op.Find(Role::kDestination);
    const bool copies = op.IsSalu() && op.action.function == ScalarFunction::kMove && !from.empty() &&
                        from.first >= given.first && from.end() <= given.end() && from.count == to.count &&
                        std::ranges::none_of(op.operands, &Operand::indexed);
    if (op.Has(Trait::kBuffer) || MayChange(op, given)) return {};
    if (!copies && !copy.empty() && MayChange(op, copy)) return {};
    if (!copies) continue;
    const int first = to.first - (from.first - given.first);
    if (first < 0 || (!copy.empty() && copy.first != first) || copied.HasAny(from)) return {};
    copy = Registers(first, kResourceWords);
    copied.Add(from);
    words += from.count;
  }
  return words == kResourceWords ? copy : RegisterRange();
}

}  // namespace

ScratchBuffer FindScratchBuffer(const Program& program, const Function& function) {
  if (!function.descriptor || !function.descriptor->scratch_buffer) return {};
  const RegisterRange given = Registers(*function.descriptor->scratch_buffer, kResourceWords);
  const Block& entry = function.blocks.front();
  uint32_t after_copy = 0;
  const RegisterRange copy = CopyOfResource(program, entry, given, after_copy);
  if (copy.empty()) return {given};
  for (const Block& block : function.blocks) {
    for (uint32_t at = &block == &entry ? after_copy : block.begin; at < block.end; ++at) {
      const Operation& op = program.op(at);
      if (MayChange(op, Registers(copy.first + 2, 2)) ||
          (op.Has(Trait::kBuffer) && !IsFence(op) && op.Find(Role::kDescriptor) != copy))
        return {given};
    }
  }
  return {copy, true};
}

}  // namespace wavecnt::inline lanes
