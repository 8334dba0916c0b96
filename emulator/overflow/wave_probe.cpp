#include "emulator/overflow/wave_probe.h"

#include <algorithm>

#include "emulator/overflow/loop_skipper.h"
#include "emulator/waves/control.h"
#include "support/stop_request.h"

namespace wavecnt::inline emulator {
namespace {

// What these take, in the time of instructions.
constexpr uint64_t kWorkOfStartingWave = 2;
constexpr uint64_t kWorkOfSkip = 200;

}  // namespace

WaveProbe::WaveProbe(LaunchSetup& setup, const std::set<uint32_t>& missing_words, uint32_t data_word)
    : view_(setup.memory, false),
      state_(setup, view_, schedule_, {}, log_, nullptr),
      transfers_(state_),
      watch_(setup, &missing_words),
      data_word_(data_word) {}

void WaveProbe::Run(uint64_t workgroup, size_t wave_number, uint64_t most_instructions) {
  ThrowIfStopped();
  state_.Start(workgroup, {});
  watch_.Start();
  place_ = state_.setup.PlaceOf(workgroup);
  reaches_.clear();
  follows_data_ = follows_missing_ = false;
  EmulatedWave& wave = *state_.waves[wave_number];
  LoopSkipper skipper(wave, watch_);
  WaveControl control(state_, wave);
  DecodedCode& code = state_.setup.code;
  const auto work = [&] { return state_.instructions + kWorkOfSkip * skipper.skips(); };
  for (bool goes_on = true; goes_on; ++state_.instructions) {
    if (work() >= most_instructions) {
      unfinished_at_ = std::min(unfinished_at_, wave.at);
      break;
    }
    const RunStep& step = control.Shifted(code.At(wave.at));
    wave.ClearNewRegisters(step);
    skipper.Record(step);
    goes_on = (PerformIfPossible(step, wave, skipper) && skipper.Advance(step)) || skipper.GoBack();
  }
  work_ += work() + kWorkOfStartingWave * state_.waves.size();
}

bool WaveProbe::PerformIfPossible(const RunStep& step, EmulatedWave& wave, LoopSkipper& skipper) {
  try {
    if (step.kind != StepKind::kUnknown) return Perform(step, wave, skipper) && wave.at != kNowhere;
  } catch (const RunStopped&) {
    // A call through a pointer that was loaded, or of a function in another file.
    wave.at = step.at;
  }
  if (!skipper.is_on_trial()) unfinished_at_ = std::min(unfinished_at_, step.at);
  return false;
}

bool WaveProbe::Perform(const RunStep& step, EmulatedWave& wave, LoopSkipper& skipper) {
  WaveControl control(state_, wave);
  uint32_t next = step.next;
  switch (control.Skips(step) ? StepKind::kNothing : step.kind) {
    case StepKind::kCompute:
      Compute(step, wave);
      if (std::ranges::count(step.writes(), kExec) > 0) NoteSteering(std::to_array<uint16_t>({kExec}), skipper);
      break;
    case StepKind::kMemory:
      Access(step, wave, !skipper.is_on_trial());
      break;
    case StepKind::kBranch:
      NoteSteering(step.reads(), skipper);
      if (control.IsTaken(step)) next = step.target;
      break;
    case StepKind::kJump:
      watch_.ChangeState(step);
      next = control.Jump(step);
      break;
    case StepKind::kState:
      watch_.ChangeState(step);
      control.ChangeState(step);
      break;
    case StepKind::kEnd:
    case StepKind::kTrap:
      return false;
    default:
      break;
  }
  wave.at = next;
  return true;
}

void WaveProbe::NoteSteering(std::span<const uint16_t> registers, LoopSkipper& skipper) {
  for (const uint16_t reg : registers) {
    const RegisterMarks& marks = watch_.exact().marks(reg);
    follows_missing_ = follows_missing_ || marks.from_missing != 0;
    if (marks.from_data == 0) continue;
    follows_data_ = has_followed_data_ = true;
    skipper.NoteGuessedBranch();
  }
}

// Matrix products would take most of the time, and give only data.
void WaveProbe::Compute(const RunStep& step, EmulatedWave& wave) {
  if (step.op.IsMatrix()) {
    for (const uint16_t reg : step.writes())
      watch_.exact().Mark(reg, wave.registers.all_lanes(), {.from_data = UINT64_MAX, .is_bits = true});
    return;
  }
  watch_.Compute(step, wave.registers);
  step.computation->Run(wave.registers);
}

void WaveProbe::Access(const RunStep& step, EmulatedWave& wave, bool counts) {
  const MemoryStep& memory = *step.memory;
  RegisterFile& registers = wave.registers;
  AccessAddresses where;
  if (!memory.is_tensor()) FindAddresses(memory, registers, state_.setup.target, where);
  const std::optional<AddressOverflow> overflow = watch_.Access(step, where, registers);
  if (overflow && counts && !overflows_.contains(overflow->origin.at)) {
    RunFault fault = DescribeOverflow(*overflow, step, wave.number);
    fault.workgroup = place_;
    overflows_[overflow->origin.at] = {std::move(fault), follows_data_,
                                       follows_missing_ || overflow->has_missing_argument};
  }
  const bool is_mapped =
      where.global != 0 && state_.setup.memory.RegionAt(where.address[FirstLaneOf(where.global)]) != nullptr;
  if (where.scratch != 0 || (is_mapped && step.op.Has(Trait::kLoad))) return transfers_.Issue(wave, step);
  if (where.global != 0 && counts) {
    int64_t& reach = reaches_[step.at];
    ForEachLane(where.global, [&](size_t lane) {
      reach = std::max(reach, static_cast<int64_t>(where.address[lane] << (64 - kPointerBits)) >> (64 - kPointerBits));
    });
  }
  for (int reg = memory.result.first; reg < memory.result.end(); ++reg) {
    if (reg < kVgpr0) registers.scalar(reg) = data_word_;
    ForEachLane(reg < kVgpr0 ? 0 : where.lanes, [&](size_t lane) { registers.vector(reg)[lane] = data_word_; });
  }
}

}  // namespace wavecnt::inline emulator
