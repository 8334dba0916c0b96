#include "lanes/divergence.h"

#include <algorithm>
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

  DivergenceProblem(const Program& program, const Function& function)
      : program_(program), function_(function), divergent_(function.blocks.size()) {}

  static State Entry() { return {}; }
  static bool Join(State& into, const State& from) {
    const State before = into;
    into = {into.is_divergent || from.is_divergent, into.saved & from.saved};
    return into.is_divergent != before.is_divergent || into.saved != before.saved;
  }
  // A block's last visit is the one with its final state.
  void Transfer(const Block& block, State& state) {
    std::vector<bool>& divergent = divergent_[static_cast<size_t>(&block - function_.blocks.data())];
    divergent.assign(block.end - block.begin, false);
    for (uint32_t at = block.begin; at < block.end; ++at) {
      if (state.is_divergent) divergent[at - block.begin] = true;
      Step(program_.op(at), state);
    }
  }

  std::vector<std::vector<bool>> Take() && {
    for (size_t index = 0; index < divergent_.size(); ++index) {
      if (State unreached; divergent_[index].empty()) Transfer(function_.blocks[index], unreached);
    }
    return std::move(divergent_);
  }

 private:
  static void Step(const Operation& op, State& state) {
    const auto writes_scalar = [](const Operand& operand) { return operand.written && !operand.registers.IsVector(); };
    if (std::ranges::none_of(op.operands, writes_scalar)) return;
    bool reads_saved = false;
    bool reads_others = false;
    for (const Operand& operand : op.operands) {
      if (operand.written || operand.registers.IsVector() || operand.registers.first == kExec) continue;
      (state.saved[operand.registers.first] ? reads_saved : reads_others) = true;
    }
    const bool is_mask = op.mask_action.form != MaskAction::Form::kNone;
    const bool is_move = op.action.function == ScalarFunction::kMove;
    const bool is_whole = is_move && (op.constants[0] == -1 || op.constants[0] == UINT32_MAX);
    const bool copies_whole_exec =
        is_mask && !state.is_divergent && op.Reads(kExecPair) && (!reads_others || op.Writes(kExecPair));
    const bool saves = copies_whole_exec || (is_mask && (reads_saved || op.constants[0] == 0 || is_whole));
    for (const Operand& operand : op.operands) {
      if (!operand.written || operand.registers.IsVector()) continue;
      for (int reg = operand.registers.first; reg < operand.registers.end(); ++reg)
        state.saved[static_cast<size_t>(reg)] = saves;
      if (operand.registers.Overlaps(kExecPair))
        state.is_divergent = !is_whole && !(reads_saved && (is_move || op.action.function == ScalarFunction::kOr));
    }
  }

  const Program& program_;
  const Function& function_;
  std::vector<std::vector<bool>> divergent_;
};

}  // namespace

std::vector<std::vector<bool>> FindDivergence(const Program& program, const Function& function) {
  DivergenceProblem problem(program, function);
  Solve(function.blocks, problem);
  return std::move(problem).Take();
}

}  // namespace wavecnt::inline lanes
