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

constexpr int kFirstDenormalBit = 4;

std::optional<uint8_t> DenormalsAfter(const Operation& op, std::optional<uint8_t> before) {
  if (op.Is(Special::kDenormMode)) return static_cast<uint8_t>(op.immediate & 3);
  const HardwareRegister field(op);
  if (!op.Is(Special::kSetRegister) || field.id != HardwareRegister::kMode) return before;
  const bool sets_first = field.Covers(kFirstDenormalBit);
  const bool sets_second = field.Covers(kFirstDenormalBit + 1);
  if (!sets_first && !sets_second) return before;
  const std::optional<int64_t> value = op.constants[0];
  if (!sets_first || !sets_second || !value) return std::nullopt;
  return static_cast<uint8_t>(*value >> (kFirstDenormalBit - field.offset) & 3);
}

struct ModesProblem {
  using State = PossibleModes;

  State Entry() const {
    const uint32_t mode = function.descriptor ? function.descriptor->mode : 0;
    return {.rounds_otherwise = FloatMode(mode, true).rounding != Rounding::kNearestEven,
            .denormals = static_cast<uint8_t>(mode >> kFirstDenormalBit & 3)};
  }
  static bool Join(State& into, State from) {
    const State either = {into.skips || from.skips, into.rounds_otherwise || from.rounds_otherwise,
                          into.denormals == from.denormals ? into.denormals : std::nullopt};
    return std::exchange(into, either) != either;
  }
  void Transfer(const Block& block, State& modes) const {
    for (uint32_t at = block.begin; at < block.end; ++at) modes.Step(program.op(at));
  }

  const Program& program;
  const Function& function;
};

}  // namespace

void PossibleModes::StepOverSpecial(const Operation& op) {
  if (op.Is(Special::kSetVskip)) skips = op.constants[0] != 0;
  rounds_otherwise = rounds_otherwise || MaySetRounding(op);
  denormals = DenormalsAfter(op, denormals);
}

std::vector<PossibleModes> FindModes(const Program& program, const Function& function) {
  const ModesProblem problem = {program, function};
  return Solve(function.blocks, problem);
}

}  // namespace wavecnt::inline lanes
