#include "emulator/code.h"

#include <algorithm>

#include "models/memory_addressing.h"
#include "support/name_pattern.h"

namespace wavecnt::inline emulator {
namespace {

constexpr int kDebugTrap = 3;
constexpr int kRealTimeMessage = 131;

// As on the hardware, an index past the end reads the first register, and its result is dropped.
void ShiftRange(RegisterRange& range, Bank bank, bool is_written, bool is_relative, RegisterShift shift) {
  if (range.empty() || bank == Bank::kNone || (!range.IsVector() && !is_relative) || shift[Index(bank)] == 0) return;
  const int end = !range.IsVector() ? kScalarRegisterCount : range.first < kAgpr0 ? kAgpr0 : kRegisterCount;
  const int spare = range.IsVector() ? (is_written ? kRegisterCount : kVgpr0) : (is_written ? kScalarRegisterCount : 0);
  const int first = range.first + shift[Index(bank)];
  range.first = static_cast<uint16_t>(first + range.count <= end ? first : spare);
}

void ShiftRegisters(MachineInstruction& instruction, RegisterShift shift) {
  const bool is_relative = instruction.op.Has(Trait::kRelative);
  for (Operand& operand : instruction.op.operands)
    ShiftRange(operand.registers, operand.bank, operand.bank == Bank::kDestination, is_relative, shift);
  for (MachineOperand& operand : instruction.operands)
    ShiftRange(operand.registers, operand.bank, operand.bank == Bank::kDestination, is_relative, shift);
}

StepKind KindOfFlow(const Operation& op) {
  switch (op.flow) {
    case Flow::kBranch:
      return StepKind::kBranch;
    case Flow::kConditionalBranch:
      return op.condition == Condition::kNone ? StepKind::kUnknown : StepKind::kBranch;
    case Flow::kEnd:
      return op.Is(Special::kNone) ? StepKind::kEnd : StepKind::kUnknown;
    case Flow::kUnmodelled:
      return StepKind::kUnknown;
    default:
      return StepKind::kJump;
  }
}

// Nothing for an instruction that computes, or moves data.
std::optional<StepKind> KindOfControl(const MachineInstruction& instruction, const Target& target) {
  using enum Special;
  const Operation& op = instruction.op;
  if (instruction.name == "V_ILLEGAL") return StepKind::kTrap;
  if (op.flow != Flow::kNext) return KindOfFlow(op);
  if (instruction.name == "S_GETPC_B64") return StepKind::kJump;
  if (instruction.name == "S_ROUND_MODE") return StepKind::kState;
  if (EnumSet<Special>::Range(kBarrier, kBarrierLeave).Has(op.special)) return StepKind::kBarrier;
  if (op.Is(kSetRegister) || op.Is(kGetRegister)) {
    const bool is_known = UseOfHardwareRegister(target, HardwareRegister(op).id) != HardwareRegisterUse::kUnknown;
    return is_known ? StepKind::kState : StepKind::kUnknown;
  }
  if (EnumSet<Special>{kDenormMode, kSetVgprMsb, kIndexOn, kIndexMode, kIndexOff, kTimer, kSleep, kSetVskip}.Has(
          op.special) ||
      instruction.name == "S_SET_GPR_IDX_IDX")
    return StepKind::kState;
  if (op.events.Has(Event::kMessageReturn))
    return (op.immediate & 255) == kRealTimeMessage ? StepKind::kState : StepKind::kUnknown;
  if (op.Is(kTrap)) return op.immediate == kDebugTrap ? StepKind::kNothing : StepKind::kTrap;
  if (op.Is(kHalt) || instruction.name == "S_SETKILL") return op.immediate == 0 ? StepKind::kNothing : StepKind::kTrap;
  if (op.unit == Unit::kControl || op.IsPadding() || NameMatches(instruction.name, "S_VERSION S_SLEEP_VAR V_PIPEFLUSH"))
    return StepKind::kNothing;
  return op.IsMemory() && LeavesValuesAlone(instruction) ? std::optional(StepKind::kNothing) : std::nullopt;
}

LdsUse LdsUseOf(const MemoryStep& memory) {
  if (memory.lds_form == LdsForm::kNone && memory.form != AddressForm::kFlat) return LdsUse::kNone;
  if (memory.action == MemoryAction::kAtomic) return LdsUse::kAtomic;
  const bool reads = memory.action == MemoryAction::kLoad || memory.action == MemoryAction::kStoreFromLds;
  return reads ? LdsUse::kRead : LdsUse::kWrite;
}

void DecodeWork(const MachineInstruction& instruction, const Target& target, RunStep& step) {
  const Operation& op = instruction.op;
  step.uses_all_lanes = !op.IsValu() && !op.IsVmem() && !op.IsLds();
  if (const std::optional<StepKind> kind = KindOfControl(instruction, target)) {
    step.kind = *kind;
  } else if (op.IsMemory()) {
    step.memory = DecodeMemory(instruction, target);
    if (!step.memory) return;
    step.kind = StepKind::kMemory;
    step.lds_use = LdsUseOf(*step.memory);
    if (step.memory->action != MemoryAction::kAtomic) return;
    step.swaps = NameMatches(instruction.name, "*SWAP* DS_CMPST* DS_WRXCHG*");
    step.is_idempotent = step.swaps || NameMatches(instruction.name, "*MIN* *MAX* *_OR* *_AND*");
  } else if (op.IsValu() || op.IsSalu()) {
    step.computation = op.IsMatrix() ? DecodeMatrix(instruction, target) : DecodeAlu(instruction, target);
    if (step.computation == nullptr) return;
    step.kind = StepKind::kCompute;
    step.integer_ops = DecodeIntegerOps(instruction, target);
    step.tests_equality = NameMatches(instruction.name, "*_CMP*_EQ_* *_CMP*_NE_* *_CMP*_NEQ_* *_CMP*_LG_*");
    step.uses_all_lanes = step.uses_all_lanes || step.computation->crosses_lanes;
  }
}

// lds_direct is run as a read of LDS into a spare register, which the computation then takes as its source.
void DecodeWithLdsOperand(MachineInstruction& instruction, const Target& target, RunStep& step) {
  constexpr RegisterRange kSpare = Registers(kVgpr0 - 1);
  for (MachineOperand& operand : instruction.operands) {
    if (operand.field != Field::kSrc0) continue;
    operand.kind = MachineOperand::Kind::kRegisters;
    operand.registers = kSpare;
  }
  for (Operand& operand : instruction.op.operands) {
    if (operand.role == Role::kSource0) operand.registers = kSpare;
  }
  instruction.op.operands.push_back({.registers = Registers(kM0), .implicit = true});
  DecodeWork(instruction, target, step);
  if (step.kind != StepKind::kCompute) return;
  step.kind = StepKind::kMemory;
  step.lds_use = LdsUse::kRead;
  step.queues_in_lds = 1;  // It keeps the order of the ds_* instructions.
  MemoryStep& memory = step.memory.emplace();
  memory.lds_form = LdsForm::kOperand;
  memory.m0_bits = 0xffff;
  memory.result = kSpare;
}

void ListRegisters(RunStep& step) {
  for (const bool written : {false, true}) {
    step.read_count = step.registers.size();
    for (const Operand& operand : step.op.operands) {
      const RegisterRange range = operand.registers;
      // EXEC is never in doubt, since a doubt that reaches it is reported.
      if (operand.written != written || (!written && operand.implicit && range.first == kExec)) continue;
      for (int reg = range.first; reg < range.end(); ++reg) step.registers.push_back(static_cast<uint16_t>(reg));
      uint16_t& end = range.first < kAgpr0 ? step.vgpr_end : step.agpr_end;
      if (range.IsVector()) end = std::max(end, static_cast<uint16_t>(range.end()));
    }
  }
}

// The branch that closes a small loop around the instruction, or kNowhere.
uint32_t EndOfSmallLoop(const Program& program, uint32_t at) {
  constexpr uint32_t kLongestPoll = 32;
  for (uint32_t end = at; end != kNowhere && end < at + kLongestPoll; end = program.Following(end)) {
    const Instruction& instruction = program.instructions[end];
    const bool is_branch = instruction.transfer == Transfer::kBranch || instruction.transfer == Transfer::kConditional;
    if (is_branch && instruction.target <= at && end - instruction.target < kLongestPoll) return end;
  }
  return kNowhere;
}

// A compiler would have taken any other load of one address out of its loop.
bool MayPoll(const Program& program, uint32_t at) {
  const Operation& load = program.op(at);
  const uint32_t end =
      load.IsMemory() && !load.Find(Role::kDestination).empty() ? EndOfSmallLoop(program, at) : kNowhere;
  if (end == kNowhere) return false;
  const uint32_t first = program.instructions[end].target;
  const auto loop = std::span(program.instructions).subspan(first, end - first);
  const auto sets_constant = [](const Operation& op) { return op.Is(Special::kVectorMove) && op.constants[0]; };
  const auto changes = [&](const Operand& operand) {
    const bool is_address = operand.role >= Role::kAddress && operand.role != Role::kData && !operand.implicit;
    return is_address && std::ranges::any_of(loop, [&](const Instruction& other) {
             return other.op->Writes(operand.registers) && !sets_constant(*other.op);
           });
  };
  const auto does_more = [](const Instruction& other) {
    return other.op->Has(Trait::kStore) || other.op->Is(Special::kBarrier) || other.op->Is(Special::kBarrierWait);
  };
  return std::ranges::none_of(load.operands, changes) && std::ranges::none_of(loop, does_more);
}

}  // namespace

DecodedCode::DecodedCode(const Program& program, const CodeImage& image, const QueueModel& queues)
    : program_(program),
      image_(image),
      queues_(queues),
      steps_(program.instructions.size()),
      decoder_(program.target, program.link->features) {}

const RunStep& DecodedCode::DecodeOnce(uint32_t instruction) {
  const std::scoped_lock lock(mutex_);
  if (steps_[instruction] == nullptr) steps_[instruction] = &Decode(instruction, {});
  return *steps_[instruction];
}

const RunStep& DecodedCode::Shifted(uint32_t instruction, RegisterShift shift) {
  if (shift == RegisterShift()) return At(instruction);
  {
    const std::shared_lock lock(mutex_);
    if (const auto found = shifted_.find({instruction, shift}); found != shifted_.end()) return *found->second;
  }
  const std::scoped_lock lock(mutex_);
  const RunStep*& step = shifted_[{instruction, shift}];
  if (step == nullptr) step = &Decode(instruction, shift);
  return *step;
}

void DecodedCode::FindQueues(RunStep& step) const {
  for (size_t queue = 0; queue < kFollowedEvents.size(); ++queue) {
    const Event event = kFollowedEvents[queue];
    if (step.op.events.Has(event)) step.queues |= 1U << queue;
    if (queues_[event].in_order_with.HasAny(step.op.events)) step.follows |= 1U << queue;
    if (event == Event::kFlatLds && step.op.Has(Trait::kGenericFlat)) step.queues_in_lds |= 1U << queue;
  }
  step.queues_in_lds |= step.queues;
}

// All but what depends on the instruction's place.
bool DecodedCode::DecodeBytes(std::string_view bytes, RegisterShift shift, RunStep& step) {
  std::optional<MachineInstruction> decoded = decoder_.Decode(bytes);
  if (!decoded) return false;
  ShiftRegisters(*decoded, shift);
  if (decoded->op.Has(Trait::kReadsLdsDirect)) {
    DecodeWithLdsOperand(*decoded, program_.target, step);
  } else {
    DecodeWork(*decoded, program_.target, step);
  }
  step.name = decoded->name;
  step.number = decoded->Number(Field::kSrc0, decoded->Number(Field::kLiteral));
  step.op = std::move(decoded->op);
  step.has_waits = !step.op.waits.empty();
  step.orders_memory = step.has_waits || step.op.IsVmem() || step.op.IsSmem();
  step.is_relative = step.op.Has(Trait::kRelative);
  ListRegisters(step);
  FindQueues(step);
  return true;
}

const RunStep& DecodedCode::Decode(uint32_t instruction, RegisterShift shift) {
  const uint64_t offset = std::min<uint64_t>(image_.OffsetOf(instruction), image_.bytes().size());
  const std::string_view bytes = std::string_view(image_.bytes()).substr(offset);
  const auto like = by_encoding_.find({bytes.substr(0, program_.op(instruction).size), shift});
  RunStep& step = like == by_encoding_.end() ? decoded_.emplace_back() : decoded_.emplace_back(*like->second);
  step.at = instruction;
  step.next = program_.Following(instruction);
  if (like == by_encoding_.end()) {
    if (!DecodeBytes(bytes, shift, step)) return step;
    by_encoding_[{bytes.substr(0, step.op.size), shift}] = &step;
  }
  step.may_poll = MayPoll(program_, instruction);
  if (step.op.HasBranchOffset()) {
    const int64_t distance = int64_t{4} * static_cast<int16_t>(step.op.immediate);
    step.target = image_.InstructionAt(offset + step.op.size + static_cast<uint64_t>(distance));
  }
  return step;
}

}  // namespace wavecnt::inline emulator
