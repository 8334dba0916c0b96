#include "lanes/rounding.h"

#include <utility>

#include "models/float_mode.h"

namespace wavecnt::inline lanes {
namespace {

constexpr int64_t kSingleRounding = 3;  // The bits of MODE for 32-bit floats, the only ones that have formulas.

bool MaySetRounding(const Operation& op) {
  // s_round_mode is among the few control instructions that have no class.
  if (op.unit == Unit::kControl)
    return op.special == Special::kNone && op.flow == Flow::kNext && (op.immediate & kSingleRounding) != 0;
  if (!op.Is(Special::kSetRegister)) return false;
  const HardwareRegister field(op);
  const int64_t bits = (op.constants[0].value_or(-1) & ((int64_t{1} << field.width) - 1)) << field.offset;
  return field.id == HardwareRegister::kMode && (bits & kSingleRounding) != 0;
}

}  // namespace

std::vector<uint32_t> FindOtherRounding(const Program& program, const Function& function) {
  const std::vector<Block>& blocks = function.blocks;
  std::vector<uint32_t> first(blocks.size(), kNowhere);
  std::vector<uint32_t> work;
  if (function.descriptor && FloatMode(function.descriptor->mode, true).rounding != Rounding::kNearestEven)
    work.push_back(0);
  for (uint32_t index = 0; index < blocks.size(); ++index) {
    uint32_t at = blocks[index].begin;
    while (at < blocks[index].end && !MaySetRounding(program.op(at))) ++at;
    if (at == blocks[index].end) continue;
    first[index] = at + 1;
    for (const Edge edge : blocks[index].successors) work.push_back(edge.block);
  }
  while (!work.empty()) {
    const uint32_t index = work.back();
    work.pop_back();
    if (std::exchange(first[index], blocks[index].begin) == blocks[index].begin) continue;
    for (const Edge edge : blocks[index].successors) work.push_back(edge.block);
  }
  return first;
}

}  // namespace wavecnt::inline lanes
