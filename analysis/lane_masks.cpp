#include "analysis/lane_masks.h"

#include <algorithm>
#include <bit>

#include "analysis/dataflow.h"

namespace wavecnt::inline analysis {
namespace {

using Form = MaskAction::Form;

constexpr uint32_t kExecBit = 1;

// The values that one bit may have: 1 for a zero, and 2 for a one.
using Possible = unsigned;
constexpr Possible kZero = 1;
constexpr Possible kOne = 2;
constexpr Possible kEither = 3;

Possible ValueOf(MaskBits bits, uint32_t mask) {
  return (bits.zeros & mask) != 0 ? kZero : (bits.ones & mask) != 0 ? kOne : kEither;
}

Possible SourceValue(const Operation& op, size_t index, uint32_t mask, MaskBits bits) {
  const std::optional<int64_t> constant = mask == 0 ? op.constants[index] : std::nullopt;
  return constant == 0 ? kZero : constant == -1 ? kOne : ValueOf(bits, mask);
}

Possible Apply(uint8_t truth, Possible a, Possible b) {
  Possible result = 0;
  for (unsigned row = 0; row < 4; ++row) {
    if ((a >> (row / 2) & 1) != 0 && (b >> (row % 2) & 1) != 0) result |= (truth >> row & 1) != 0 ? kOne : kZero;
  }
  return result;
}

void Assign(MaskBits& bits, uint32_t mask, Possible value) {
  bits.ones = (bits.ones & ~mask) | (value == kOne ? mask : 0);
  bits.zeros = (bits.zeros & ~mask) | (value == kZero ? mask : 0);
}

// A compare gives 0 on a lane that is not active, unless VSKIP leaves the old bit there.
bool ClearsInactiveLanes(const Program& program, const Operation& op) {
  return op.Has(Trait::kCompare) && !program.specials.Has(Special::kSetVskip);
}

// Whether clearing a bit of a source can set one of the result.
bool Complements(MaskAction action) {
  const auto at = [&](int row) { return action.truth >> row & 1; };
  return at(0) > at(1) || at(0) > at(2) || at(1) > at(3) || at(2) > at(3);
}

}  // namespace

// For each mask, what is known of all the others on its own lanes.
class LaneMasks::Relations {
 public:
  using State = std::array<MaskBits, kMostMasks>;

  explicit Relations(LaneMasks& masks) : masks_(masks) {}

  static State Entry() { return {}; }

  static bool Join(State& into, const State& from) {
    const State before = into;
    for (size_t index = 0; index < into.size(); ++index) into[index] = into[index] & from[index];
    return into != before;
  }

  void Transfer(const Block& block, State& state) {
    for (uint32_t at = block.begin; at < block.end; ++at) {
      const Operation& op = masks_.program_->op(at);
      if (op.IsVmem() || op.IsLds() || op.unit == Unit::kExport) {
        // A block may be there several times, and each visit knows no more than the one before.
        MaskBits& known = masks_.on_lanes_of_.try_emplace(at, Within(state, kExecBit)).first->second;
        known = known & Within(state, kExecBit);
      }
      if (const uint32_t written = masks_.Overwritten(at); written != 0) Step(at, written, state);
    }
  }

 private:
  static MaskBits Within(const State& state, uint32_t mask) {
    return mask == 0 ? MaskBits() : state[static_cast<size_t>(std::countr_zero(mask))] | MaskBits{mask, 0};
  }

  // On the lanes where the result is one: what holds for each pair of source bits that can give that.
  MaskBits OnResult(const Operation& op, const State& state) const {
    const std::array<uint32_t, 2> sources = masks_.SourcesOf(op);
    std::optional<MaskBits> common;
    for (unsigned row = 0; row < 4; ++row) {
      MaskBits known;
      bool can_be = (op.mask_action.truth >> row & 1) != 0;
      for (size_t index = 0; index < 2; ++index) {
        const bool is_one = (row >> (1 - index) & 1) != 0;
        known = known | (is_one ? Within(state, sources[index]) : MaskBits{0, sources[index]});
        can_be = can_be && (SourceValue(op, index, sources[index], {}) & (is_one ? kOne : kZero)) != 0;
      }
      if (can_be && (known.ones & known.zeros) == 0) common = common ? *common & known : known;
    }
    return common.value_or(MaskBits());
  }

  void Step(uint32_t at, uint32_t written, State& state) const {
    const Operation& op = masks_.program_->op(at);
    const bool acts = masks_.IsMaskAction(op);
    const MaskBits on_exec = Within(state, kExecBit);
    const bool is_within_exec = ClearsInactiveLanes(*masks_.program_, op);
    const MaskBits on_result = acts ? OnResult(op, state) : is_within_exec ? on_exec : MaskBits();
    for (size_t index = 0; index < masks_.masks_.size(); ++index) {
      const uint32_t mask = uint32_t{1} << index;
      const bool is_old_exec = acts && op.mask_action.form == Form::kSavesExec && mask != kExecBit;
      const MaskBits before = (written & mask) == 0 ? Within(state, mask) : is_old_exec ? on_exec : on_result;
      const bool only_forgets = !acts && (!is_within_exec || ValueOf(before, kExecBit) != kZero);
      state[index] = only_forgets ? before : masks_.After(at, before);
      Assign(state[index], only_forgets ? written | mask : mask, kEither);
    }
  }

  LaneMasks& masks_;
};

std::optional<LaneMasks> LaneMasks::Of(const Program& program, const Function& function) {
  LaneMasks masks(program, function);
  if (masks.masks_.empty()) return std::nullopt;
  Relations relations(masks);
  Solve(function.blocks, relations);
  return masks;
}

// The masks are EXEC, and what meets one of them in an instruction, as far as there is room.
LaneMasks::LaneMasks(const Program& program, const Function& function)
    : program_(&program), width_(program.target.wave_size / 32), masks_{Registers(kExec, width_)} {
  std::vector<const Operation*> actions;
  for (const Block& block : function.blocks) {
    for (uint32_t at = block.begin; at < block.end; ++at) {
      if (IsMaskAction(program.op(at))) actions.push_back(&program.op(at));
    }
  }
  bool complements = false;
  constexpr int kMostSteps = 3;
  for (int step = 0; step < kMostSteps; ++step) {
    for (const Operation* op : actions) {
      if (std::ranges::none_of(op->operands, [&](const Operand& o) { return BitOf(o.registers) != 0; })) continue;
      complements = complements || Complements(op->mask_action);
      for (const Operand& operand : op->operands) {
        const RegisterRange registers = operand.registers;
        const bool is_trap_handlers = registers.first >= kTtmp0;
        if (registers.count == width_ && !is_trap_handlers && BitOf(registers) == 0 && masks_.size() < kMostMasks)
          masks_.push_back(registers);
      }
    }
  }
  if (!complements) masks_.clear();
}

bool LaneMasks::IsMaskAction(const Operation& op) const {
  return op.mask_action.form != Form::kNone && op.action.wide == (width_ == 2) && !op.Has(Trait::kReadsZeroFlag);
}

uint32_t LaneMasks::BitOf(RegisterRange registers) const {
  const auto found = std::ranges::find(masks_, registers);
  return found == masks_.end() ? 0 : uint32_t{1} << (found - masks_.begin());
}

uint32_t LaneMasks::Overwritten(uint32_t instruction) const {
  const Instruction& own = program_->instructions[instruction];
  const bool is_opaque = own.op->unit == Unit::kUnknown || own.transfer == Transfer::kCall ||
                         own.transfer == Transfer::kUnknown || (own.op->IsSalu() && own.op->Has(Trait::kRelative));
  if (is_opaque) return UINT32_MAX;
  uint32_t written = 0;
  for (const Operand& operand : own.op->operands) {
    if (!operand.written || operand.registers.IsVector()) continue;
    for (size_t index = 0; index < masks_.size(); ++index)
      written |= masks_[index].Overlaps(operand.registers) ? uint32_t{1} << index : 0;
  }
  return written;
}

std::array<uint32_t, 2> LaneMasks::SourcesOf(const Operation& op) const {
  return {BitOf(op.Find(Role::kSource0)),
          op.mask_action.form == Form::kPlain ? BitOf(op.Find(Role::kSource1)) : kExecBit};
}

MaskBits LaneMasks::OnLanesOf(uint32_t instruction) const {
  const auto found = on_lanes_of_.find(instruction);
  return found == on_lanes_of_.end() ? MaskBits() : found->second;
}

MaskBits LaneMasks::After(uint32_t instruction, MaskBits before) const {
  const Operation& op = program_->op(instruction);
  const uint32_t written = Overwritten(instruction);
  MaskBits after = before;
  Assign(after, written, kEither);
  if (written == 0) return after;
  const uint32_t destination = BitOf(op.Find(Role::kDestination));
  const Possible exec = ValueOf(before, kExecBit);
  if (ClearsInactiveLanes(*program_, op) && exec == kZero) {
    Assign(after, destination | (written & kExecBit), kZero);
  } else if (IsMaskAction(op) && !program_->instructions[instruction].has_symbol) {
    const std::array<uint32_t, 2> sources = SourcesOf(op);
    const Possible result =
        Apply(op.mask_action.truth, SourceValue(op, 0, sources[0], before), SourceValue(op, 1, sources[1], before));
    Assign(after, destination, op.mask_action.form == Form::kSavesExec ? exec : result);
    if (op.mask_action.form != Form::kPlain) Assign(after, kExecBit, result);
  }
  return after;
}

std::optional<MaskBits> LaneMasks::WhereExecIsZero(MaskBits bits) {
  if ((bits.ones & kExecBit) != 0) return std::nullopt;
  return bits | MaskBits{0, kExecBit};
}

bool StaysInItsLanes(const Operation& op, const Operand& operand) {
  if (op.IsVmem()) return true;
  if (op.IsLds()) return operand.written || op.Has(Trait::kTouchesLds);
  const bool names_a_lane = op.Is(Special::kReadLane) || op.Is(Special::kReadFirstLane) || op.Is(Special::kWriteLane);
  return op.IsValu() && !op.IsMatrix() && !names_a_lane && !op.traits.HasAny({Trait::kDpp, Trait::kPermuteLanes});
}

}  // namespace wavecnt::inline analysis
