#include "analysis/known_forms.h"

#include <algorithm>

#include "analysis/allocation.h"
#include "kernel/mc/vgpr_requests.h"
#include "models/register_blocks.h"

namespace wavecnt::inline analysis {
namespace {

// Before gfx10, MODE's bits above those for floats and exceptions switch register indexing and VSKIP, and hold the
// stack of forks. They may be written only with the 0 that they already hold.
bool IsKnownWriteOfMode(const Program& program, const Operation& op) {
  constexpr int kPlainBits = 24;
  const HardwareRegister field(op);
  if (program.target.Has(Capability::kWave32) || field.offset + field.width <= kPlainBits) return true;
  const int64_t bits = (op.constants[0].value_or(-1) & ((int64_t{1} << field.width) - 1)) << field.offset;
  return static_cast<uint32_t>(bits) >> kPlainBits == 0 &&
         !program.specials.HasAny({Special::kIndexOn, Special::kSetVskip});
}

bool IsKnownWriteOfHardwareRegister(const Program& program, const Operation& op) {
  constexpr int kScratchBaseLow = 20;
  constexpr int kScratchBaseHigh = 21;
  switch (HardwareRegister(op).id) {
    case HardwareRegister::kMode:
      return IsKnownWriteOfMode(program, op);
    case HardwareRegister::kSchedulingMode:
      return program.target.Has(Capability::kExpertScheduling);
    case kScratchBaseLow:
    case kScratchBaseHigh:
      return program.target.Has(Capability::kWave32);
    default:
      return false;
  }
}

bool IsSubvectorLoop(const Operation& op) {
  return op.flow == Flow::kConditionalBranch && op.condition == Condition::kNone;
}

// Only a descriptor says whether loads, samples and rays come back in one order. Returns those of the function whose
// place in that order is in doubt.
Events EventsInUnknownOrder(const Program& program, const Function& function) {
  constexpr Events kApart = {Event::kSample, Event::kBvh};
  if (function.descriptor || !program.target.Has(Capability::kMemoryOrderedBit) || !program.traits.Has(Trait::kImage))
    return {};
  const auto has = [&](Events events) {
    return program.HasOperation(function, [&](const Operation& op) { return op.events.HasAny(events); });
  };
  const bool is_mixed = has({Event::kLoad, Event::kFlatLoad}) || (has({Event::kSample}) && has({Event::kBvh}));
  return is_mixed ? kApart : Events();
}

bool IsKnownForm(const Program& program, const Operation& op) {
  switch (op.unit) {
    case Unit::kControl:
    case Unit::kScalarAlu:
      if (op.Is(Special::kSetRegister)) return IsKnownWriteOfHardwareRegister(program, op);
      // These go where the graph does not show, or change EXEC and an SGPR that LLVM has for a source.
      if (op.Is(Special::kReturnFromException) || IsSubvectorLoop(op)) return false;
      // A request for VGPRs may fail, and the contents of those that a wave gives back are lost.
      if (HasDynamicVgprs(program.target) && RequestsVgprs(op)) return false;
      // VCC, M0 and EXEC are numbered after the SGPRs, so an index that is not known might reach them.
      return std::ranges::none_of(op.operands, [](const Operand& o) { return o.written && o.indexed; });
    case Unit::kVectorMemory:
      // Before gfx10, how many registers an image's address takes is in its descriptor, and not in the instruction.
      return !op.Has(Trait::kImage) || program.target.Has(Capability::kRdnaEncoding);
    case Unit::kVectorAlu:
    case Unit::kScalarMemory:
    case Unit::kLds:
    case Unit::kParamLoad:
    case Unit::kExport:
      return true;
    default:
      return false;
  }
}

}  // namespace

uint32_t FirstUnknownForm(const Program& program, const Function& function) {
  uint32_t first = FirstUnallocatedUse(program, function);
  const Events in_unknown_order = EventsInUnknownOrder(program, function);
  for (const Block& block : function.blocks) {
    for (uint32_t at = block.begin; at < std::min(block.end, first); ++at) {
      if (!IsKnownForm(program, program.op(at)) || program.op(at).events.HasAny(in_unknown_order)) first = at;
    }
  }
  return first;
}

}  // namespace wavecnt::inline analysis
