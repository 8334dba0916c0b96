#include "analysis/wave_state.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>

#include "analysis/dataflow.h"
#include "analysis/evaluator.h"

namespace wavecnt::inline analysis {
namespace {

constexpr int kReplayBit = 25;
constexpr int kFirstMsbBit = 12;
constexpr int kIndexingBit = 27;
constexpr uint8_t kSourceBanks = 7;
constexpr uint8_t kAllBanks = 15;

struct WaveState {
  uint8_t msb = 0;          // Two bits for each Bank.
  uint8_t msb_unknown = 0;  // The bits on which paths disagree.
  uint8_t indexed = 0;      // One bit for each Bank that may be, while `indexing` holds.
  bool indexing = false;    // It may be on.
  WaveMode mode;

  bool operator==(const WaveState&) const = default;
};

// MODE keeps the destination's field first, s_set_vgpr_msb last.
uint8_t MsbFromMode(uint64_t mode) {
  const auto fields = static_cast<uint8_t>(mode >> kFirstMsbBit);
  return static_cast<uint8_t>(fields >> 2 | fields << 6);
}

// M0 also says which operands are indexed. s_set_gpr_idx_idx, which does not name it, leaves that part alone.
bool MayWriteAllOfM0(const Operation& op) {
  return std::ranges::any_of(op.operands, [](const Operand& operand) {
    return operand.written && !operand.implicit && operand.registers.Contains(kM0);
  });
}

bool MaySwitchIndexing(const Target& target, const Operation& op) {
  const HardwareRegister written(op);
  return op.Is(Special::kSetRegister) && !target.Has(Capability::kWave32) && written.id == HardwareRegister::kMode &&
         written.Covers(kIndexingBit);
}

// The forms that compilers index. In others a bit of the mode may apply to another source, as it does in v_madmk, and
// no manual says what it does to an AGPR.
bool IsIndexedPlainly(const Operation& op) {
  using enum Special;
  return EnumSet<Special>{kVectorMove, kReadLane, kReadFirstLane, kWriteLane}.Has(op.special);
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
    } else if (op.Is(Special::kSetRegister)) {
      SetRegister(op, state);
    } else if (state.indexing && MayWriteAllOfM0(op)) {
      state.indexed = kAllBanks;
    }
  }

 private:
  // A value that comes from a register is taken to ask for the mode that needs more waits.
  void SetRegister(const Operation& op, State& state) const {
    const HardwareRegister written(op);
    const std::optional<int64_t> value = op.constants[0];
    const auto may_set = [&](int bit) { return !value || (*value >> (bit - written.offset) & 1) != 0; };
    if (MaySwitchIndexing(program_.target, op)) {
      state.indexing = may_set(kIndexingBit);
      state.indexed = kAllBanks;
    }
    if (!program_.target.Has(Capability::kExpertScheduling)) return;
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
      std::optional<KnownIndex> m0;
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
      uint8_t indexed = seen.state.indexing && instruction.op->IsValu() ? seen.state.indexed : 0;
      if ((indexed & kSourceBanks) != 0 && !IsIndexedPlainly(*instruction.op)) indexed |= kSourceBanks;
      const bool is_relative = indexed != 0 || instruction.op->Has(Trait::kRelative);
      if (seen.state.msb == 0 && !is_relative) continue;
      const int index = is_relative ? IndexFor(*instruction.op, seen).value_or(-1) : -1;
      const Operation*& variant = variants_[{instruction.op->id, seen.state.msb, indexed, index}];
      if (variant == nullptr) variant = program_.Add(Renumbered(*instruction.op, seen.state.msb, indexed, index));
      instruction.op = variant;
    }
  }

 private:
  struct KnownIndex {
    int number = 0;
    bool is_of_mode = false;  // s_set_gpr_idx_on has set it, and the mode with it. Otherwise it is all of M0.

    bool operator==(const KnownIndex&) const = default;
  };

  struct Seen {
    WaveState state;
    std::optional<KnownIndex> index;  // Where it is the same small number each time.
  };

  static std::optional<int> IndexFor(const Operation& op, const Seen& seen) {
    if (!seen.index) return std::nullopt;
    const bool applies = seen.index->is_of_mode ? IsIndexedPlainly(op)
                                                : op.Has(Trait::kRelative) && !op.Has(Trait::kTwoIndices) &&
                                                      !(seen.state.indexing && op.IsValu());
    return applies ? std::optional(seen.index->number) : std::nullopt;
  }

  void FollowIndex(uint32_t at, StraightValues& values, std::optional<KnownIndex>& index) const {
    const bool turns_on = program_.op(at).Is(Special::kIndexOn);
    const std::optional<uint32_t> source =
        turns_on ? values.evaluator.SourceNumber(at, 0, values.registers) : std::nullopt;
    const Term before = values.registers[kM0];
    values.Execute(at);
    const Operation& op = program_.op(at);
    if (MaySwitchIndexing(program_.target, op)) index = std::nullopt;
    if (!turns_on && values.registers[kM0] == before && !op.Writes(Registers(kM0))) return;
    const std::optional<uint32_t> m0 = turns_on ? source : values.Number(kM0);
    index = m0 && *m0 < 256 ? std::optional(KnownIndex{static_cast<int>(*m0), turns_on}) : std::nullopt;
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
  if (!program.specials.HasAny({Special::kSetVgprMsb, Special::kIndexOn, Special::kSetRegister}) &&
      !program.traits.Has(Trait::kRelative))
    return false;
  return program.HasOperation(function, [&](const Operation& op) {
    return op.Is(Special::kSetVgprMsb) || op.Is(Special::kIndexOn) || op.Has(Trait::kRelative) ||
           (op.Is(Special::kSetRegister) && program.target.Has(Capability::kExpertScheduling)) ||
           MaySwitchIndexing(program.target, op);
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
