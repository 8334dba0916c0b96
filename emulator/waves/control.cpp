#include "emulator/waves/control.h"

#include <fmt/core.h>

#include <algorithm>

#include "models/memory_addressing.h"
#include "models/semantics.h"

namespace wavecnt::inline emulator {
namespace {

bool TakesBranch(Condition condition, const RegisterFile& registers) {
  if (condition == Condition::kNone || condition == Condition::kDebugger) return condition == Condition::kNone;
  const uint64_t tested = condition <= Condition::kSccSet   ? registers.scalar(kScc)
                          : condition <= Condition::kVccSet ? registers.Mask(kVcc)
                                                            : registers.exec();
  return (tested == 0) == TakenWhenZero(condition);
}

uint32_t LowBitsMask(int width) { return static_cast<uint32_t>((uint64_t{1} << width) - 1); }

}  // namespace

bool WaveControl::IsTaken(const RunStep& branch) {
  const Condition condition = branch.op.condition;
  const bool is_taken = TakesBranch(condition, wave_.registers);
  RegisterTwins* twins = wave_.twins.get();
  if (twins == nullptr || !twins->AreInDoubt(branch.reads(), UINT64_MAX)) return is_taken;
  twins->Prepare(branch.reads(), wave_.registers);
  for (size_t twin = 0; twin < kTwinCount; ++twin) {
    if (TakesBranch(condition, twins->file(twin)) == is_taken) continue;
    for (const uint16_t reg : branch.reads()) RequireSettled(Registers(reg), branch, Sink::kBranch);
  }
  return is_taken;
}

void WaveControl::RequireSettled(RegisterRange registers, const RunStep& step, Sink sink) {
  if (wave_.twins == nullptr) return;
  wave_.twins->Prepare(step.reads(), wave_.registers);
  workgroup_.faults.Reach(wave_.twins->Blame(registers, UINT64_MAX, step.at, workgroup_.faults), step.at, sink);
}

void WaveControl::SetResult(RegisterRange registers, uint64_t value) {
  for (int reg = registers.first; reg < registers.end(); ++reg, value >>= 32) {
    wave_.registers.scalar(reg) = static_cast<uint32_t>(value);
    if (wave_.twins != nullptr) wave_.twins->Settle(reg);
  }
}

uint64_t WaveControl::SourceOf(const RunStep& step, Sink sink) {
  const RegisterRange source = step.op.Find(Role::kSource0);
  if (source.empty()) return static_cast<uint64_t>(step.number);
  RequireSettled(source, step, sink);
  return source.count == 1 ? wave_.registers.scalar(source.first) : wave_.registers.Pair(source.first);
}

uint32_t WaveControl::Jump(const RunStep& step) {
  const CodeImage& image = workgroup_.setup.image;
  const uint64_t next = LaunchSetup::kCodeAddress + image.OffsetOf(step.at) + step.op.size;
  const Flow flow = step.op.flow;
  const bool is_direct = flow == Flow::kNext || flow == Flow::kCall;
  const uint64_t address = is_direct ? next : SourceOf(step, Sink::kBranch) + (flow == Flow::kRelativeJump ? next : 0);
  SetResult(step.op.Find(Role::kDestination), next);
  if (is_direct) return flow == Flow::kCall ? step.target : step.next;
  const uint64_t offset = address - LaunchSetup::kCodeAddress;
  const uint32_t target = offset < image.bytes().size() ? image.InstructionAt(offset) : kNowhere;
  if (target != kNowhere) return target;
  const std::optional<std::string> symbol = image.MissingSymbolAt(address);
  workgroup_.faults.Stop(
      Rule::kUnchecked, step.at,
      {.message = symbol ? fmt::format("this leads to '{}', which the file does not define", *symbol)
                         : fmt::format("this leads to {:#x}, where there is no instruction", address)});
}

void WaveControl::SetMode(int first, int width, uint32_t value) {
  uint32_t changed = LowBitsMask(width) << first;
  // Elsewhere those bits enable exceptions, which a run does not raise.
  if (!workgroup_.setup.target.Has(Capability::kVgprMsb)) changed &= ~kMsbBits;
  if (workgroup_.setup.target.Has(Capability::kRdnaEncoding)) changed &= ~(1U << kVskipBit | 1U << kIndexingBit);
  wave_.registers.mode = (wave_.registers.mode & ~changed) | (value << first & changed);
}

void WaveControl::SetHardwareRegister(const RunStep& step) {
  const HardwareRegister written(step.op);
  if (UseOfHardwareRegister(workgroup_.setup.target, written.id) != HardwareRegisterUse::kMode) return;
  const RegisterRange source = step.op.Find(Role::kSource0);
  const auto value = source.empty() ? static_cast<uint32_t>(step.number) : wave_.registers.scalar(source.first);
  SetMode(written.offset, written.width, value);
  if (source.empty() && workgroup_.setup.target.Has(Quirk::kModeResetsMsb))
    SetMode(kFirstMsbBit, 8, value >> kFirstMsbBit);
}

// Every wave runs in the first place of the first unit, and a clock counts its workgroup's instructions.
void WaveControl::GetHardwareRegister(const RunStep& step) {
  const HardwareRegister read(step.op);
  const HardwareRegisterUse use = UseOfHardwareRegister(workgroup_.setup.target, read.id);
  const uint32_t value = use == HardwareRegisterUse::kMode        ? wave_.registers.mode
                         : use == HardwareRegisterUse::kApertures ? kLdsAperture | kScratchAperture >> 16
                         : use == HardwareRegisterUse::kClock     ? static_cast<uint32_t>(workgroup_.instructions)
                                                                  : 0;
  SetResult(step.op.Find(Role::kDestination), value >> read.offset & LowBitsMask(read.width));
}

// The second source numbers a bit of the first.
void WaveControl::SetVskip(const RunStep& step) {
  const RegisterRange source = step.op.Find(Role::kSource1);
  if (!source.empty()) RequireSettled(source, step, Sink::kBranch);
  const int64_t bit = source.empty() ? step.op.constants[1].value_or(0) : wave_.registers.scalar(source.first);
  SetMode(kVskipBit, 1, static_cast<uint32_t>(SourceOf(step, Sink::kBranch) >> (bit & 31)));
}

// M0 has the index in its lowest byte, and in bits 12 to 15 the operands that it applies to.
void WaveControl::SetIndex(const RunStep& step) {
  uint32_t m0 = wave_.registers.scalar(kM0);
  if (!step.op.Is(Special::kIndexMode)) m0 = (m0 & ~255U) | (SourceOf(step, Sink::kAddress) & 255);
  if (!step.op.Is(Special::kNone)) m0 = (m0 & ~0xf000U) | static_cast<uint32_t>(step.op.immediate & 15) << 12;
  SetResult(Registers(kM0), m0);
  if (step.op.Is(Special::kIndexOn)) SetMode(kIndexingBit, 1, 1);
}

void WaveControl::ChangeState(const RunStep& step) {
  const auto immediate = static_cast<uint32_t>(step.op.immediate);
  switch (step.op.special) {
    case Special::kSetRegister:
      return SetHardwareRegister(step);
    case Special::kGetRegister:
      return GetHardwareRegister(step);
    case Special::kDenormMode:
      return SetMode(4, 4, immediate);
    case Special::kSetVgprMsb:  // MODE keeps the destination's field first, and this instruction last.
      return SetMode(kFirstMsbBit, 8, immediate << 2 | (immediate >> 6 & 3));
    case Special::kSetVskip:
      return SetVskip(step);
    case Special::kIndexOff:
      return SetMode(kIndexingBit, 1, 0);
    case Special::kSleep:
      wave_.has_polled = true;
      return;
    case Special::kTimer:
    case Special::kMessage:
      return SetResult(step.op.Find(Role::kDestination), workgroup_.instructions);
    default:
      return step.name == "S_ROUND_MODE" ? SetMode(0, 4, immediate) : SetIndex(step);
  }
}

RegisterShift WaveControl::ShiftFor(const RunStep& step) {
  constexpr uint32_t kLargestIndex = 1023;
  RegisterShift shift = {};
  const uint32_t m0 = wave_.registers.scalar(kM0);
  const bool is_indexing = (wave_.registers.mode >> kIndexingBit & 1) != 0 && step.op.IsValu();
  const bool has_vectors = step.vgpr_end != 0 || step.agpr_end != 0;
  const uint32_t msb = wave_.registers.mode >> kFirstMsbBit;
  for (size_t bank = 0; has_vectors && bank < shift.size(); ++bank) {
    shift[bank] = static_cast<uint16_t>(256 * (msb >> 2 * ((bank + 1) % 4) & 3));
    if (is_indexing && (m0 >> (12 + bank) & 1) != 0) shift[bank] += m0 & 255;
  }
  if (!step.is_relative) return shift;
  RequireSettled(Registers(kM0), step, Sink::kAddress);
  const bool has_two = step.op.Has(Trait::kTwoIndices);
  for (const Bank bank : {Bank::kSource0, Bank::kDestination}) {
    const bool is_indexed =
        std::ranges::any_of(step.op.operands, [&](const Operand& o) { return o.indexed && o.bank == bank; });
    const uint32_t index = has_two ? m0 >> (bank == Bank::kDestination ? 16 : 0) & kLargestIndex : m0;
    if (is_indexed) shift[Index(bank)] += std::min(index, kLargestIndex + 1);
  }
  return shift;
}

}  // namespace wavecnt::inline emulator
