#include "analysis/wave_state.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>

#include "analysis/dataflow.h"
#include "analysis/evaluator.h"

namespace wavecnt::inline analysis {
namespace {

constexpr int kReplayBit = 25;
constexpr int kFirstMsbBit = 12;

struct WaveState {
  uint8_t msb = 0;          // Two bits for each Bank.
  uint8_t msb_unknown = 0;  // The bits on which paths disagree.
  uint8_t indexed = 0;      // One bit for each Bank.
  bool indexing = false;
  WaveMode mode;

  bool operator==(const WaveState&) const = default;
};

// MODE keeps the destination's field first, s_set_vgpr_msb last.
uint8_t MsbFromMode(uint64_t mode) {
  const auto fields = static_cast<uint8_t>(mode >> kFirstMsbBit);
  return static_cast<uint8_t>(fields >> 2 | fields << 6);
}

class WaveStateProblem {
 public:
  using State = WaveState;

  WaveStateProblem(const Program& program, const Function& function) : program_(program), function_(function) {}

  State Entry() const {
    State state;
    state.mode.multi_group_replay = function_.callable;  // Every compiled kernel turns it on.
    return state;
  }

  void Transfer(const Block& block, State& state) const {
    for (uint32_t at = block.begin; at < block.end; ++at) Step(at, state);
  }

  static bool Join(State& into, const State& from) {
    const State before = into;
    into.msb_unknown |= from.msb_unknown | (into.msb ^ from.msb);
    into.indexed |= from.indexed;
    into.indexing = into.indexing || from.indexing;
    into.mode.expert_scheduling = into.mode.expert_scheduling || from.mode.expert_scheduling;
    into.mode.multi_group_replay = into.mode.multi_group_replay || from.mode.multi_group_replay;
    return into != before;
  }

  void Step(uint32_t at, State& state) const {
    const Operation& op = program_.op(at);
    if (op.Is(Special::kSetVgprMsb)) {
      state.msb = static_cast<uint8_t>(op.immediate);
      state.msb_unknown = 0;
    } else if (op.Is(Special::kIndexOn) || op.Is(Special::kIndexMode)) {
      state.indexed = op.immediate & 15;
      state.indexing = state.indexing || op.Is(Special::kIndexOn);
    } else if (op.Is(Special::kIndexOff)) {
      state.indexing = false;
    } else if (op.Is(Special::kSetRegister) && program_.target.Has(Capability::kExpertScheduling)) {
      SetRegister(op, state);
    }
  }

 private:
  // A value that comes from a register is taken to ask for the mode that needs more waits.
  void SetRegister(const Operation& op, State& state) const {
    const HardwareRegister written(op);
    const std::optional<int64_t> value = op.constants[0];
    const auto may_set = [&](int bit) { return !value || (*value >> (bit - written.offset) & 1) != 0; };
    if (written.id == HardwareRegister::kSchedulingMode && written.Covers(1)) state.mode.expert_scheduling = may_set(1);
    if (written.id != HardwareRegister::kMode || !program_.target.Has(Capability::kVgprMsb)) return;
    if (written.Covers(kReplayBit)) state.mode.multi_group_replay = may_set(kReplayBit);
    const uint8_t named = MsbFromMode(((uint64_t{1} << written.width) - 1) << written.offset);
    const bool resets = program_.target.Has(Quirk::kModeResetsMsb) && (value || named != 0);
    const uint8_t changed = resets ? 0xff : named;
    const uint8_t bits = MsbFromMode(static_cast<uint64_t>(value.value_or(0)) << (resets ? 0 : written.offset));
    state.msb = static_cast<uint8_t>((state.msb & ~changed) | (bits & changed));
    state.msb_unknown = static_cast<uint8_t>(value ? state.msb_unknown & ~changed : state.msb_unknown | changed);
  }

  const Program& program_;
  const Function& function_;
};

class Renumberer {
 public:
  explicit Renumberer(Program& program) : program_(program) {}

  void Visit(Function& function) {
    seen_.resize(program_.instructions.size());
    const WaveStateProblem problem(program_, function);
    const std::vector<WaveState> states = Solve(function.blocks, problem);
    for (size_t index = 0; index < states.size(); ++index) {
      const Block& block = function.blocks[index];
      WaveState state = states[index];
      std::optional<StraightValues> values;
      if (program_.traits.Has(Trait::kRelative) || program_.specials.Has(Special::kIndexOn)) values.emplace(program_);
      std::optional<int> m0;
      for (uint32_t at = block.begin; at < block.end; ++at) {
        std::optional<Seen>& seen = seen_[at];
        if (!seen) seen = {state, m0};
        WaveStateProblem::Join(seen->state, state);
        if (seen->index != m0) seen->index = std::nullopt;
        if (seen->state.msb_unknown != 0 && NumberIsUnknown(program_.op(at), seen->state)) {
          function.gaps.push_back(
              {at, "the paths that lead here disagree on s_set_vgpr_msb, so its registers are not known"});
          state.msb_unknown = 0;  // Once for a block is enough.
        }
        if (CarriesMode(program_.instructions[at], state))
          function.gaps.push_back({at,
                                   "register numbers are changed by a mode that is still on here, and the other "
                                   "function is read without it"});
        problem.Step(at, state);
        if (values) FollowIndex(at, *values, m0);
      }
    }
  }

  void Finish() {
    for (size_t at = 0; at < seen_.size(); ++at) {
      if (!seen_[at]) continue;
      const Seen& seen = *seen_[at];
      Instruction& instruction = program_.instructions[at];
      instruction.mode = seen.state.mode;
      const uint8_t indexed = seen.state.indexing && instruction.op->IsValu() ? seen.state.indexed : 0;
      const bool is_relative = indexed != 0 || instruction.op->Has(Trait::kRelative);
      if (seen.state.msb == 0 && !is_relative) continue;
      const int index = is_relative && !instruction.op->Has(Trait::kTwoIndices) ? seen.index.value_or(-1) : -1;
      const Operation*& variant = variants_[{instruction.op->id, seen.state.msb, indexed, index}];
      if (variant == nullptr) variant = program_.Add(Renumbered(*instruction.op, seen.state.msb, indexed, index));
      instruction.op = variant;
    }
  }

 private:
  struct Seen {
    WaveState state;
    std::optional<int> index;  // M0, where it is the same small number each time.
  };

  void FollowIndex(uint32_t at, StraightValues& values, std::optional<int>& index) const {
    const bool turns_on = program_.op(at).Is(Special::kIndexOn);
    const std::optional<uint32_t> source =
        turns_on ? values.evaluator.SourceNumber(at, 0, values.registers) : std::nullopt;
    const Term before = values.registers[kM0];
    values.Execute(at);
    if (!turns_on && values.registers[kM0] == before) return;
    const std::optional<uint32_t> m0 = turns_on ? source : values.Number(kM0);
    index = m0 && *m0 < 256 ? std::optional(static_cast<int>(*m0)) : std::nullopt;
  }

  static int MsbField(uint8_t msb, const Operand& operand) {
    const bool applies = operand.bank != Bank::kNone && operand.registers.IsVector();
    return applies ? msb >> (2 * Index(operand.bank)) & 3 : 0;
  }

  static bool CarriesMode(const Instruction& instruction, const WaveState& state) {
    constexpr EnumSet<Transfer> kBetweenFunctions = {Transfer::kCall, Transfer::kTailCall, Transfer::kReturn};
    return kBetweenFunctions.Has(instruction.transfer) && (state.indexing || (state.msb | state.msb_unknown) != 0);
  }

  static bool NumberIsUnknown(const Operation& op, const WaveState& state) {
    return std::ranges::any_of(op.operands, [&](const Operand& o) { return MsbField(state.msb_unknown, o) != 0; });
  }

  static Operation Renumbered(Operation op, uint8_t msb, uint8_t indexed, int index) {
    for (Operand& operand : op.operands) {
      const bool vector = operand.registers.IsVector();
      operand.registers.first += static_cast<uint16_t>(256 * MsbField(msb, operand));
      if (vector && operand.bank != Bank::kNone && (indexed >> Index(operand.bank) & 1) != 0) operand.indexed = true;
      if (operand.indexed && index >= 0 && operand.registers.end() + index <= (vector ? kAgpr0 : kSgprCount)) {
        operand.registers.first += static_cast<uint16_t>(index);
        operand.indexed = false;
      }
    }
    return op;
  }

  Program& program_;
  std::vector<std::optional<Seen>> seen_;
  absl::flat_hash_map<std::tuple<uint32_t, uint8_t, uint8_t, int>, const Operation*> variants_;
};

bool NeedsWaveState(const Program& program, const Function& function) {
  if (function.callable && program.target.Has(Capability::kTranslationCounter)) return true;
  const bool sets_mode =
      program.target.Has(Capability::kExpertScheduling) && program.specials.Has(Special::kSetRegister);
  if (!sets_mode && !program.specials.HasAny({Special::kSetVgprMsb, Special::kIndexOn}) &&
      !program.traits.Has(Trait::kRelative))
    return false;
  return std::ranges::any_of(function.blocks, [&](const Block& block) {
    return std::any_of(&program.instructions[block.begin], &program.instructions[block.end - 1] + 1,
                       [](const Instruction& i) {
                         return i.op->Is(Special::kSetVgprMsb) || i.op->Is(Special::kSetRegister) ||
                                i.op->Is(Special::kIndexOn) || i.op->Has(Trait::kRelative);
                       });
  });
}

}  // namespace

void ApplyWaveState(Program& program) {
  Renumberer renumberer(program);
  for (Function& function : program.functions) {
    if (NeedsWaveState(program, function)) renumberer.Visit(function);
  }
  renumberer.Finish();
}

}  // namespace wavecnt::inline analysis
