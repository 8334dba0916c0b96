#include "analysis/known_forms.h"

#include <algorithm>

#include "analysis/allocation.h"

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

bool IsKnownForm(const Program& program, const Operation& op) {
  switch (op.unit) {
    case Unit::kControl:
    case Unit::kScalarAlu:
      if (op.Is(Special::kSetRegister)) return IsKnownWriteOfHardwareRegister(program, op);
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
  for (const Block& block : function.blocks) {
    for (uint32_t at = block.begin; at < std::min(block.end, first); ++at) {
      if (!IsKnownForm(program, program.op(at))) first = at;
    }
  }
  return first;
}

}  // namespace wavecnt::inline analysis
