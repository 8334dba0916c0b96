#include "lanes/divergence.h"

#include <bitset>

#include "analysis/dataflow.h"

namespace wavecnt::inline lanes {
namespace {

class DivergenceProblem {
 public:
  struct State {
    bool is_divergent = false;
    std::bitset<kScalarRegisterCount> saved;  // Masks that were made while all lanes were on, to switch them on again.
  };

  explicit DivergenceProblem(const Program& program) : program_(program) {}

  static State Entry() { return {}; }
  static bool Join(State& into, const State& from) {
    const State before = into;
    into = {into.is_divergent || from.is_divergent, into.saved & from.saved};
    return into.is_divergent != before.is_divergent || into.saved != before.saved;
  }
  void Transfer(const Block& block, State& state) const {
    for (uint32_t at = block.begin; at < block.end; ++at) Step(program_.op(at), state);
  }

  static void Step(const Operation& op, State& state) {
    if (op.touched.scalar == 0) return;
    bool reads_saved = false;
    bool reads_others = false;
    for (const Operand& operand : op.operands) {
      if (operand.written || operand.registers.IsVector() || operand.registers.first == kExec) continue;
      (state.saved[operand.registers.first] ? reads_saved : reads_others) = true;
    }
    const bool is_mask = op.mask_action.form != MaskAction::Form::kNone;
    const bool is_move = op.action.function == ScalarFunction::kMove;
    const bool is_whole = is_move && (op.constants[0] == -1 || op.constants[0] == UINT32_MAX);
    const bool saves =
        is_mask && (reads_saved || op.constants[0] == 0 || is_whole ||
                    (!state.is_divergent && op.Reads(kExecPair) && (!reads_others || op.Writes(kExecPair))));
    for (const Operand& operand : op.operands) {
      if (!operand.written || operand.registers.IsVector()) continue;
      for (int reg = operand.registers.first; reg < operand.registers.end(); ++reg)
        state.saved[static_cast<size_t>(reg)] = saves;
      if (operand.registers.Overlaps(kExecPair))
        state.is_divergent = !is_whole && !(reads_saved && (is_move || op.action.function == ScalarFunction::kOr));
    }
  }

 private:
  const Program& program_;
};

}  // namespace

std::vector<std::vector<bool>> FindDivergence(const Program& program, const Function& function) {
  const DivergenceProblem problem(program);
  std::vector<DivergenceProblem::State> states = Solve(function.blocks, problem);
  std::vector<std::vector<bool>> divergent(states.size());
  for (size_t index = 0; index < states.size(); ++index) {
    for (uint32_t at = function.blocks[index].begin; at < function.blocks[index].end; ++at) {
      divergent[index].push_back(states[index].is_divergent);
      DivergenceProblem::Step(program.op(at), states[index]);
    }
  }
  return divergent;
}

}  // namespace wavecnt::inline lanes
