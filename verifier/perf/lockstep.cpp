#include "verifier/perf/lockstep.h"

#include <algorithm>
#include <bitset>

#include "analysis/dataflow.h"
#include "analysis/post_dominators.h"
#include "verifier/perf/load_sources.h"
#include "verifier/perf/memory_order.h"

namespace wavecnt::inline verifier {
namespace {

// Each finds the branches that depend on those of the round before.
constexpr int kMostPartingRounds = 8;

class SharedValues {
 public:
  using State = std::bitset<kScalarRegisterCount>;  // The registers that hold one value in every wave.

  SharedValues(const Program& program, const Function& function, const std::vector<bool>& is_for_some)
      : program_(program), function_(function), is_for_some_(is_for_some) {}

  State Entry() const {
    State shared;
    if (!function_.descriptor) return shared;
    const Descriptor& descriptor = *function_.descriptor;
    const int user_sgprs = std::min(descriptor.preload_first_sgpr + descriptor.preload_dwords, kSgprCount);
    for (int reg = 0; reg < user_sgprs; ++reg) shared.set(static_cast<size_t>(reg));
    if (program_.target.Has(Capability::kIdsInTrapRegisters)) return shared.set(kTtmp0 + 7).set(kTtmp0 + 9);
    for (const std::optional<int> id : descriptor.workgroup_ids) {
      if (id && *id < kSgprCount) shared.set(static_cast<size_t>(*id));
    }
    return shared;
  }

  static bool Join(State& into, const State& from) {
    const State before = into;
    return (into &= from) != before;
  }

  void Transfer(const Block& block, State& shared) const {
    const bool is_for_all = !is_for_some_[static_cast<size_t>(&block - function_.blocks.data())];
    for (uint32_t at = block.begin; at < block.end; ++at) {
      const Operation& op = program_.op(at);
      const bool gives_one_value = is_for_all && GivesOneValue(op, shared);
      if (!kLocalTransfers.Has(program_.instructions[at].transfer)) shared.reset();
      for (const Operand& operand : op.operands) {
        if (!operand.written || operand.registers.IsVector()) continue;
        if (operand.indexed) shared.reset();
        for (int reg = operand.registers.first; reg < std::min(operand.registers.end(), kScalarRegisterCount); ++reg)
          shared[static_cast<size_t>(reg)] = gives_one_value;
      }
    }
  }

  bool MayPart(const Block& block, State shared) const {
    if (block.successors.size() < 2) return false;
    Transfer(block, shared);
    const Condition condition = program_.op(block.end - 1).condition;
    if (condition == Condition::kSccZero || condition == Condition::kSccSet) return !shared[kScc];
    const bool tests_vcc = condition == Condition::kVccZero || condition == Condition::kVccSet;
    return !tests_vcc || !Holds(shared, Registers(kVcc, program_.target.wave_size / 32));
  }

 private:
  static bool Holds(const State& shared, RegisterRange registers) {
    for (int reg = registers.first; reg < registers.end(); ++reg) {
      if (reg >= kScalarRegisterCount || !shared[static_cast<size_t>(reg)]) return false;
    }
    return true;
  }

  static bool GivesOneValue(const Operation& op, const State& shared) {
    const bool is_plain = op.IsSalu() ? IsQuiet(op) : op.IsSmem() && TrafficOf(op) == Traffic::kRead;
    if (!is_plain || op.traits.HasAny({Trait::kRelative, Trait::kReadsZeroFlag, Trait::kReadsFlatScratchBase}))
      return false;
    const bool may_keep_old = op.action.function == ScalarFunction::kConditionalMove;
    return std::ranges::all_of(op.operands, [&](const Operand& operand) {
      return (operand.written && !may_keep_old) || Holds(shared, operand.registers);
    });
  }

  const Program& program_;
  const Function& function_;
  const std::vector<bool>& is_for_some_;
};

// Marks the blocks between a fork and where its ways meet. Returns whether they hold no barrier.
bool MarkArms(const Program& program, const Function& function, uint32_t fork, uint32_t join,
              std::vector<bool>& is_for_some) {
  std::vector<bool> is_seen(function.blocks.size());
  for (std::vector<uint32_t> work = {fork}; !work.empty();) {
    const Block& from = function.blocks[work.back()];
    work.pop_back();
    for (const Edge edge : from.successors) {
      if (edge.block == join || is_seen[edge.block]) continue;
      is_seen[edge.block] = true;
      is_for_some[edge.block] = true;
      work.push_back(edge.block);
      for (uint32_t at = function.blocks[edge.block].begin; at < function.blocks[edge.block].end; ++at) {
        if (IsWorkgroupBarrier(program.op(at))) return false;
      }
    }
  }
  return true;
}

}  // namespace

bool MeetAtSameBarriers(const Program& program, const Function& function) {
  const std::vector<uint32_t> joins = PostDominators(function.blocks);
  std::vector<bool> is_for_some(function.blocks.size());
  std::vector<bool> parts(function.blocks.size());
  const SharedValues values(program, function, is_for_some);
  for (int round = 0; round < kMostPartingRounds; ++round) {
    const std::vector<SharedValues::State> states = Solve(function.blocks, values);
    bool has_found_more = false;
    for (uint32_t index = 0; index < function.blocks.size(); ++index) {
      if (parts[index] || !values.MayPart(function.blocks[index], states[index])) continue;
      parts[index] = true;
      has_found_more = true;
      if (!MarkArms(program, function, index, joins[index], is_for_some)) return false;
    }
    if (!has_found_more) return true;
  }
  return false;
}

}  // namespace wavecnt::inline verifier
