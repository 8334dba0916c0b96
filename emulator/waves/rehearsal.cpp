#include "emulator/waves/rehearsal.h"

#include <absl/container/flat_hash_set.h>
#include <absl/hash/hash.h>

#include <bitset>

#include "emulator/each_lane.h"
#include "emulator/limits.h"
#include "emulator/waves/control.h"
#include "emulator/waves/transfers.h"
#include "models/semantics.h"

namespace wavecnt::inline emulator {
namespace {

// A workgroup with no checks, of which one wave is used.
struct RehearsalStage {
  explicit RehearsalStage(RunState& real)
      : state(real.setup, real.view, real.schedule, {}, log, nullptr), transfers(state) {
    state.waves.resize(1);
  }

  FaultLog log;
  RunState state;
  Transfers transfers;
};

template <typename Visit>
void ForEachUsedVector(const EmulatedWave& wave, const Visit& visit) {
  for (int reg = kVgpr0; reg < wave.cleared_vgprs; ++reg) visit(reg);
  for (int reg = kAgpr0; reg < wave.cleared_agprs; ++reg) visit(reg);
}

void CopyWave(const EmulatedWave& from, EmulatedWave& to) {
  to.cleared_vgprs = from.cleared_vgprs;
  to.cleared_agprs = from.cleared_agprs;
  to.registers.lanes = from.registers.lanes;
  to.registers.mode = from.registers.mode;
  to.registers.scalars = from.registers.scalars;
  ForEachUsedVector(from, [&](int reg) { to.registers.vector(reg) = from.registers.vector(reg); });
  to.scratch.CopyBytes(from.scratch);
}

uint64_t HashOfBytes(const void* bytes, size_t size) {
  return absl::HashOf(std::string_view(static_cast<const char*>(bytes), size));
}

class Rehearsal {
 public:
  Rehearsal(const RunState& real, RehearsalStage& stage, const RehearsalCue& cue)
      : cue_(cue),
        state_(stage.state),
        transfers_(stage.transfers),
        wave_(*state_.waves.front()),
        control_(state_, wave_),
        address_(cue.access.addresses[cue.lane]),
        bytes_(static_cast<uint32_t>(cue.access.bytes)) {
    CopyWave(*real.waves[cue.wave], wave_);
    wave_.at = cue.step.at;
    state_.instructions = real.instructions;
    state_.lds.CopyBytes(real.lds);
    if (cue.bytes != nullptr || cue.fill) ReplaceBytes();
    first_value_ = WatchedValue();
  }

  RehearsedCourse Run() && {
    try {
      for (int steps = 0; steps < RunLimits::kRehearsedInstructions && wave_.at != kNowhere; ++steps) {
        if (!Perform(NextStep())) break;
      }
    } catch (const RunStopped&) {
      return course_;  // A value that was made up can lead anywhere.
    }
    return course_;
  }

 private:
  using End = RehearsedCourse::End;
  // The masks of a loop settle in its first two rounds.
  static constexpr int kIdleVisits = 5;

  bool is_of_atomic() const { return cue_.step.lds_use == LdsUse::kAtomic; }
  uint64_t WatchedValue() const { return HashOfBytes(state_.lds.bytes() + address_, bytes_); }

  // Any lane of an atomic may be the last to arrive at its own counter.
  void ReplaceBytes() {
    LocalAccess access = cue_.access;
    if (!is_of_atomic()) access.lanes = LaneBit(cue_.lane);
    access.first_byte = 0;
    Payload payload = {};
    ForEachLane(access.lanes, [&](size_t lane) {
      for (uint32_t byte = 0; byte < bytes_; ++byte)
        payload.Of(lane)[byte] = cue_.fill ? *cue_.fill : cue_.bytes[access.addresses[lane] + byte];
    });
    state_.lds.Write(access, payload);
  }

  const RunStep& NextStep() {
    const RunStep& step = control_.Shifted(state_.setup.code.At(wave_.at));
    wave_.ClearNewRegisters(step);
    return step;
  }

  // Returns whether the rehearsal goes on.
  bool Perform(const RunStep& step) {
    wave_.at = step.next;
    if (control_.Skips(step)) return true;
    course_.decisions = Mix(Mix(course_.decisions + step.at) + wave_.registers.exec());
    bool is_derived = std::ranges::any_of(step.reads(), [&](uint16_t reg) { return derived_[reg]; });
    switch (step.kind) {
      case StepKind::kNothing:
        return true;
      case StepKind::kCompute:
        if (step.op.IsMatrix()) return false;
        step.computation->Run(wave_.registers);
        break;
      case StepKind::kMemory:
        if (!Access(step, is_derived)) return false;
        break;
      case StepKind::kBranch:
        if (control_.IsTaken(step)) wave_.at = step.target;
        break;
      case StepKind::kJump:
        wave_.at = control_.Jump(step);
        break;
      case StepKind::kState:
        control_.ChangeState(step);
        break;
      default:
        return false;
    }
    NoteResults(step, is_derived);
    return true;
  }

  void NoteResults(const RunStep& step, bool is_derived) {
    const Operation& op = step.op;
    const bool compares = op.Has(Trait::kCompare) || (op.IsSalu() && IsComparison(op.action.function));
    const bool tests = is_derived && (compares || step.kind == StepKind::kBranch || op.Writes(kExecPair));
    course_.is_tested = course_.is_tested || tests;
    const bool is_active = step.uses_all_lanes || (wave_.registers.exec() & LaneBit(cue_.lane)) != 0;
    for (const uint16_t reg : step.writes()) {
      if (tests && reg < kVgpr0) course_.decisions = Mix(course_.decisions + wave_.registers.scalar(reg));
      if (!kExecPair.Contains(reg) && (is_derived || is_active || reg < kVgpr0)) derived_[reg] = is_derived;
    }
  }

  // `is_derived` is whether its operands come from the value, and then whether its result does.
  bool Access(const RunStep& step, bool& is_derived) {
    const MemoryStep& memory = *step.memory;
    if (memory.is_direct()) return false;
    AccessAddresses where;
    FindAddresses(memory, wave_.registers, state_.setup.target, where);
    const bool is_watched = memory.is_scalar() || ((where.lds | where.global) & LaneBit(cue_.lane)) != 0;
    const bool loads = memory.action == MemoryAction::kLoad;
    if (TouchesWatchedBytes(memory, where)) {
      if (!Visit(step, is_derived)) return false;
      is_derived = true;
    } else if (is_watched) {
      // The value is data if it is stored or leads to global memory. And nothing waits between an atomic and its retry.
      if ((is_derived && (!loads || where.global != 0)) || (is_of_atomic() && course_.is_tested)) return false;
      if (where.global != 0 && memory.action == MemoryAction::kAtomic && !memory.result.empty()) return false;
      is_idle_ = false;
      may_check_ = may_check_ && step.at != cue_.step.at && !step.swaps;
    }
    if (where.scratch != 0) is_derived = FollowScratch(memory, where.address[FirstLaneOf(where.scratch)], is_derived);
    if (where.global == 0 || (loads && !is_derived)) transfers_.Issue(wave_, step);
    return true;
  }

  bool TouchesWatchedBytes(const MemoryStep& memory, const AccessAddresses& where) const {
    for (size_t part = 0; (where.lds & LaneBit(cue_.lane)) != 0 && std::cmp_less(part, memory.parts); ++part) {
      const uint32_t first = where.in_lds[part][cue_.lane];
      if (first < address_ + bytes_ && address_ < first + static_cast<uint32_t>(memory.bytes)) return true;
    }
    return false;
  }

  // Unoptimised code keeps every variable in scratch.
  bool FollowScratch(const MemoryStep& memory, uint64_t address, bool is_derived) {
    bool holds_derived = false;
    for (uint64_t word = address / 4; 4 * word < address + static_cast<uint64_t>(memory.bytes); ++word) {
      holds_derived = holds_derived || derived_in_scratch_.contains(word);
      if (memory.action == MemoryAction::kLoad) continue;
      if (is_derived) derived_in_scratch_.insert(word);
      if (!is_derived && memory.bytes >= 4) derived_in_scratch_.erase(word);
    }
    return is_derived || holds_derived;
  }

  // The lane is about to touch the watched bytes.
  bool Visit(const RunStep& step, bool is_derived) {
    if (!is_of_atomic() && step.lds_use == LdsUse::kAtomic) {
      const bool checks = may_check_ && step.is_idempotent;
      if (checks) course_.end = End::kChecks;
      course_.feeds_check = checks && is_derived;
      return false;
    }
    if (step.memory->result.empty()) return false;
    const int visits = ++visits_[step.at];
    if (visits == 1) return true;
    if (is_of_atomic() && !course_.is_tested) return false;
    if (is_of_atomic() && step.swaps) course_.end = End::kRetries;
    if (!states_.insert(HashOfState(step)).second) {
      course_.end = End::kSpins;
      return false;
    }
    if (visits < kIdleVisits) return true;
    if (is_idle_ && WatchedValue() == first_value_) course_.end = End::kIdles;
    return false;
  }

  uint64_t HashOfState(const RunStep& step) const {
    const RegisterFile& registers = wave_.registers;
    uint64_t hash = absl::HashOf(step.at, WatchedValue(), registers.scalars,
                                 HashOfBytes(wave_.scratch.bytes(), wave_.scratch.size()));
    ForEachUsedVector(wave_, [&](int reg) {
      hash = Mix(hash + HashOfBytes(registers.vector(reg).data(), 4 * static_cast<size_t>(registers.lanes)));
    });
    return hash;
  }

  const RehearsalCue& cue_;
  RunState& state_;
  Transfers& transfers_;
  EmulatedWave& wave_;
  WaveControl control_;
  uint32_t address_;
  uint32_t bytes_;
  uint64_t first_value_ = 0;
  std::bitset<kRegisterSlots> derived_;  // From the value.
  absl::flat_hash_set<uint64_t> derived_in_scratch_;
  absl::flat_hash_map<uint32_t, int> visits_;  // By instruction.
  absl::flat_hash_set<uint64_t> states_;
  bool is_idle_ = true;
  bool may_check_ = true;  // The lane has not gone on to another slot.
  RehearsedCourse course_;
};

}  // namespace

// Most kernels never ask for one, so the stage is set up late.
Rehearser RehearserOf(RunState& workgroup) {
  return [&workgroup, stage = std::shared_ptr<RehearsalStage>()](const RehearsalCue& cue) mutable {
    if (stage == nullptr) stage = std::make_shared<RehearsalStage>(workgroup);
    return Rehearsal(workgroup, *stage, cue).Run();
  };
}

}  // namespace wavecnt::inline emulator
