#include "verifier/cures/wave_agreement.h"

#include <algorithm>
#include <map>
#include <utility>

#include "analysis/dataflow.h"
#include "analysis/post_dominators.h"
#include "lanes/cells.h"

namespace wavecnt::inline verifier {
namespace {

class AgreementProblem {
 public:
  struct State {
    Cells differing;  // Between waves.
    bool is_lds_busy = false;
    bool has_signalled = false;
  };

  explicit AgreementProblem(const PointGraph& graph) : program_(graph.program()), function_(graph.function()) {}

  State Entry() const {
    constexpr int kMostThreadIds = 3;
    State state;
    const std::optional<Descriptor>& descriptor = function_.descriptor;
    state.differing.Add(Registers(kVgpr0, descriptor ? descriptor->thread_dimensions : kMostThreadIds));
    state.differing.Add(Registers(kTtmp0 + 8));  // It holds the wave's number.
    if (!descriptor) return state;
    for (const std::optional<int> reg : {descriptor->workgroup_info, descriptor->scratch_wave_offset}) {
      if (reg) state.differing.Add(Registers(*reg));
    }
    return state;
  }

  static bool Join(State& into, const State& from) {
    const bool gains_flag = (from.is_lds_busy && !into.is_lds_busy) || (from.has_signalled && !into.has_signalled);
    into.is_lds_busy = into.is_lds_busy || from.is_lds_busy;
    into.has_signalled = into.has_signalled || from.has_signalled;
    return into.differing.Add(from.differing) || gains_flag;
  }

  void Transfer(const Block& block, State& state) const {
    Enter(block, state);
    for (uint32_t at = block.begin; at < block.end; ++at) Step(program_.op(at), state);
  }

  void Enter(const Block& block, State& state) const {
    if (const auto found = set_apart_.find(&block); found != set_apart_.end()) state.differing.Add(found->second);
  }

  static void Step(const Operation& op, State& state) {
    if (op.waits[Counter::kDs] == 0) state.is_lds_busy = false;
    if (op.events.HasAny({Event::kLds, Event::kFlatLds})) state.is_lds_busy = true;
    if (op.Is(Special::kBarrierSignal) || op.Is(Special::kBarrierWait))
      state.has_signalled = op.Is(Special::kBarrierSignal);

    const bool is_masked = state.differing.HasAny(kExecPair);
    const bool has_differing_source = GivesEachWaveItsOwn(op) || ReadsDiffering(op, state.differing);
    for (const Operand& operand : op.operands) {
      if (!operand.written) continue;
      const bool is_exec = operand.registers.Overlaps(kExecPair);
      const bool is_saved_exec =
          op.mask_action.form == MaskAction::Form::kSavesExec && !is_exec && operand.registers.first != kScc;
      const bool restores_exec =
          is_exec && op.mask_action.form == MaskAction::Form::kPlain && op.action.function == ScalarFunction::kOr;
      const bool differs =
          is_saved_exec ? is_masked : has_differing_source || (is_masked && DependsOnExec(op, operand.registers));
      if (differs && !restores_exec) {
        state.differing.Add(operand.registers);
      } else {
        state.differing.Remove(operand.registers);
      }
    }
  }

  // What the two ways of a branch write may differ once the waves that took them are together again.
  void SetApart(uint32_t fork, uint32_t join) {
    Cells& written = set_apart_[&function_.blocks[join]];
    for (const uint32_t index : BlocksBeforeJoin(function_.blocks, fork, join)) {
      for (uint32_t at = function_.blocks[index].begin; at < function_.blocks[index].end; ++at) {
        for (const Operand& operand : program_.op(at).operands) {
          if (operand.written && !operand.registers.Overlaps(kExecPair)) written.Add(operand.registers);
        }
      }
    }
  }

 private:
  static bool GivesEachWaveItsOwn(const Operation& op) {
    return op.traits.HasAny({Trait::kAtomic, Trait::kScratch, Trait::kCountsInLds}) || op.Is(Special::kTimer) ||
           op.Is(Special::kGetRegister) || op.Is(Special::kBarrierSignal);
  }

  // But for EXEC.
  static bool ReadsDiffering(const Operation& op, const Cells& differing) {
    return std::ranges::any_of(op.operands, [&](const Operand& operand) {
      return !operand.written && !operand.registers.Overlaps(kExecPair) &&
             (operand.indexed || differing.HasAny(operand.registers));
    });
  }

  // Compilers cut a condition that all lanes share down to EXEC, and then only ask whether any bit of it is set.
  static bool DependsOnExec(const Operation& op, RegisterRange result) {
    if (!op.IsSalu()) return result.IsVector() || result.Overlaps(kExecPair);
    const bool is_cut = op.action.function == ScalarFunction::kAnd || op.action.function == ScalarFunction::kAndNot;
    return op.Reads(kExecPair) && (!is_cut || op.Writes(kExecPair));
  }

  const Program& program_;
  const Function& function_;
  std::map<const Block*, Cells> set_apart_;
};

bool TestsDiffering(const Operation& branch, const Cells& differing) {
  if (BranchesOnExec(branch)) return differing.HasAny(kExecPair);
  if (branch.condition == Condition::kSccZero || branch.condition == Condition::kSccSet) return differing.Has(kScc);
  return std::ranges::any_of(
      branch.operands, [&](const Operand& operand) { return !operand.written && differing.HasAny(operand.registers); });
}

}  // namespace

std::vector<uint32_t> BlocksBeforeJoin(const std::vector<Block>& blocks, uint32_t fork, uint32_t join) {
  std::vector<bool> seen(blocks.size());
  std::vector<uint32_t> found;
  const auto add_successors = [&](uint32_t block) {
    for (const Edge edge : blocks[block].successors) {
      if (edge.block != join && !seen[edge.block]) found.push_back(edge.block);
      seen[edge.block] = true;
    }
  };
  add_successors(fork);
  for (size_t next = 0; next < found.size();) add_successors(found[next++]);
  std::ranges::sort(found);
  return found;
}

WaveAgreement FindWaveAgreement(const PointGraph& graph) {
  const std::vector<Block>& blocks = graph.blocks();
  WaveAgreement agreement = {PostDominators(blocks), std::vector<bool>(blocks.size()),
                             std::vector<PointState>(graph.size())};
  AgreementProblem problem(graph);
  for (bool has_new_fork = true; std::exchange(has_new_fork, false);) {
    std::vector<AgreementProblem::State> states = Solve(blocks, problem);
    for (uint32_t block = 0; block < blocks.size(); ++block) {
      AgreementProblem::State& state = states[block];
      problem.Enter(blocks[block], state);
      for (CodePoint point = graph.First(block); point <= graph.End(block); ++point) {
        agreement.points[point] = {state.differing.HasAny(kExecPair), state.is_lds_busy, state.has_signalled};
        if (const Operation* op = graph.OperationAt(point)) AgreementProblem::Step(*op, state);
      }
      const Operation& branch = graph.program().op(blocks[block].end - 1);
      if (agreement.may_part[block] || blocks[block].successors.size() < 2 || !TestsDiffering(branch, state.differing))
        continue;
      agreement.may_part[block] = true;
      // Under EXEC, what is written for later use is in VGPRs, which differ already.
      const uint32_t join = agreement.joins[block];
      const auto branches_again = [&](const Block& later) { return later.successors.size() > 1; };
      if (BranchesOnExec(branch) || join == kNowhere ||
          (graph.DepthOf(graph.First(join)) == 0 && std::none_of(blocks.begin() + join, blocks.end(), branches_again)))
        continue;
      problem.SetApart(block, join);
      has_new_fork = true;
    }
  }
  return agreement;
}

}  // namespace wavecnt::inline verifier
