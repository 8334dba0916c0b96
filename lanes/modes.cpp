#include "lanes/modes.h"

#include <utility>

#include "analysis/dataflow.h"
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

struct ModesProblem {
  using State = PossibleModes;

  State Entry() const {
    const uint32_t mode = function.descriptor ? function.descriptor->mode : 0;
    return {.rounds_otherwise = FloatMode(mode, true).rounding != Rounding::kNearestEven};
  }
  static bool Join(State& into, State from) {
    const State either = {into.skips || from.skips, into.rounds_otherwise || from.rounds_otherwise};
    return std::exchange(into, either) != either;
  }
  void Transfer(const Block& block, State& modes) const {
    for (uint32_t at = block.begin; at < block.end; ++at) modes.Step(program.op(at));
  }

  const Program& program;
  const Function& function;
};

}  // namespace

void PossibleModes::Step(const Operation& op) {
  if (op.Is(Special::kSetVskip)) skips = op.constants[0] != 0;
  rounds_otherwise = rounds_otherwise || MaySetRounding(op);
}

std::vector<PossibleModes> FindModes(const Program& program, const Function& function) {
  const ModesProblem problem = {program, function};
  return Solve(function.blocks, problem);
}

}  // namespace wavecnt::inline lanes
