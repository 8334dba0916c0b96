#include "verifier/perf/lockstep.h"

#include <algorithm>
#include <bitset>
#include <utility>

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
  using Scalars = std::bitset<kScalarRegisterCount>;
  struct State {
    Scalars shared;    // They hold one value in every wave.
    Scalars constant;  // They hold a word of a pointer into the arguments or the dispatch packet, which never change.

    bool operator==(const State&) const = default;
  };

  SharedValues(const Program& program, const Function& function, const std::vector<bool>& is_for_some)
      : program_(program), function_(function), is_for_some_(is_for_some) {}

  State Entry() const {
    State state;
    if (!function_.descriptor) return state;
    const Descriptor& descriptor = *function_.descriptor;
    const int user_sgprs = std::min(descriptor.preload_first_sgpr + descriptor.preload_dwords, kSgprCount);
    for (int reg = 0; reg < user_sgprs; ++reg) state.shared.set(static_cast<size_t>(reg));
    for (const std::optional<int> pointer : {descriptor.kernarg_pointer, descriptor.dispatch_pointer}) {
      if (pointer) state.constant |= Scalars(3) << static_cast<size_t>(*pointer);
    }
    if (program_.target.Has(Capability::kIdsInTrapRegisters)) {
      state.shared.set(kTtmp0 + 7, descriptor.workgroup_ids[1] || descriptor.workgroup_ids[2]).set(kTtmp0 + 9);
      return state;
    }
    for (const std::optional<int> id : descriptor.workgroup_ids) {
      if (id && *id < kSgprCount) state.shared.set(static_cast<size_t>(*id));
    }
    return state;
  }

  static bool Join(State& into, const State& from) {
    const State both = {into.shared & from.shared, into.constant & from.constant};
    return std::exchange(into, both) != both;
  }

  void Transfer(const Block& block, State& state) const {
    const bool is_for_all = !is_for_some_[static_cast<size_t>(&block - function_.blocks.data())];
    for (uint32_t at = block.begin; at < block.end; ++at) {
      const Operation& op = program_.op(at);
      const bool gives_one_value = is_for_all && GivesOneValue(op, state);
      const bool moves_pointer = gives_one_value && MovesPointer(op, state.constant);
      if (!kLocalTransfers.Has(program_.instructions[at].transfer)) state = {};
      for (const Operand& operand : op.operands) {
        if (!operand.written || operand.registers.IsVector()) continue;
        if (operand.indexed) state = {};
        for (int reg = operand.registers.first; reg < std::min(operand.registers.end(), kScalarRegisterCount); ++reg) {
          state.shared[static_cast<size_t>(reg)] = gives_one_value;
          state.constant[static_cast<size_t>(reg)] = moves_pointer && reg != kScc;
        }
      }
    }
  }

  bool MayPart(const Block& block, State state) const {
    if (block.successors.size() < 2) return false;
    Transfer(block, state);
    const Scalars& shared = state.shared;
    const Condition condition = program_.op(block.end - 1).condition;
    if (condition == Condition::kSccZero || condition == Condition::kSccSet) return !shared[kScc];
    const bool tests_vcc = condition == Condition::kVccZero || condition == Condition::kVccSet;
    return !tests_vcc || !Holds(shared, Registers(kVcc, program_.target.wave_size / 32));
  }

 private:
  static bool Holds(const Scalars& set, RegisterRange registers) {
    for (int reg = registers.first; reg < registers.end(); ++reg) {
      if (reg >= kScalarRegisterCount || !set[static_cast<size_t>(reg)]) return false;
    }
    return true;
  }

  // A copy, a small step, or the clearing of the bits above the 48 that an address has.
  static bool MovesPointer(const Operation& op, const Scalars& constant) {
    using enum ScalarFunction;
    const RegisterRange source = op.Find(Role::kSource0);
    if (source.empty() || !Holds(constant, source)) return false;
    const ScalarFunction function = op.action.function;
    const int64_t number = op.constants[1].value_or(-1);
    return function == kMove || (function == kAnd && number == 0xffff) || (function == kAddCarry && number == 0) ||
           (function == kAdd && number >= 0 && number <= 0xffff);
  }

  // Any other memory may change between two waves' loads.
  static bool LoadsConstant(const Operation& op, const Scalars& constant) {
    const RegisterRange base = op.Find(Role::kAddress);
    return op.IsSmem() && TrafficOf(op) == Traffic::kRead && base.count == 2 && Holds(constant, base) &&
           op.Find(Role::kOffset).empty();
  }

  static bool GivesOneValue(const Operation& op, const State& state) {
    const bool is_plain = op.IsSalu() ? IsQuiet(op) : LoadsConstant(op, state.constant);
    if (!is_plain || op.traits.HasAny({Trait::kRelative, Trait::kReadsZeroFlag, Trait::kReadsFlatScratchBase}))
      return false;
    const bool may_keep_old = op.action.function == ScalarFunction::kConditionalMove;
    return std::ranges::all_of(op.operands, [&](const Operand& operand) {
      return (operand.written && !may_keep_old) || Holds(state.shared, operand.registers);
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
