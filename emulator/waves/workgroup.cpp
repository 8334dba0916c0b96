#include "emulator/waves/workgroup.h"

#include <fmt/core.h>

#include <algorithm>

#include "emulator/waves/control.h"
#include "emulator/waves/synchronisation.h"
#include "kernel/wording.h"
#include "support/stop_request.h"

namespace wavecnt::inline emulator {
namespace {

using Standing = EmulatedWave::Standing;

// Only a wave that spins on something which is not seen to be a poll uses up its turn.
constexpr uint64_t kLongestTurn = 1 << 16;
constexpr uint64_t kLongestSeededTurn = 64;
constexpr uint64_t kLongestWatchedTurn = 128;
constexpr uint64_t kInstructionsBetweenReports = 1 << 20;

// From its own last barrier, since a kernel may give some waves a copy of the code that lies elsewhere.
// A wave in a function has come further than its call, wherever the function lies.
uint64_t ProgressOf(const EmulatedWave& wave) {
  const bool is_in_call = wave.returns_to != kNowhere;
  const uint32_t in_kernel = is_in_call ? wave.returns_to - 1 : wave.at;
  const uint32_t since_barrier = in_kernel - wave.signalled_at[kWorkgroupBarrier] + (1U << 30);
  return uint64_t{since_barrier} << 32 | (is_in_call ? wave.at + 1 : 0);
}

void FollowCalls(const RunStep& jump, uint32_t target, EmulatedWave& wave) {
  const bool is_call = target != jump.next && !jump.op.Find(Role::kDestination).empty();
  if (wave.returns_to == kNowhere && is_call) wave.returns_to = jump.next;
  if (target == wave.returns_to) wave.returns_to = kNowhere;
}

}  // namespace

void EmulatedWorkgroup::Start(uint64_t workgroup, uint64_t max_instructions, std::span<const OvertakenReads> replayed) {
  max_instructions_ = max_instructions;
  widest_lap_ = {};
  spinning_rounds_ = 0;
  progress_.Start();
  next_lap_reset_ = max_instructions / 2;
  state_.Start(workgroup, replayed);
}

// Whether the waves that can run have come from one barrier, and are in the kernel's own code.
bool EmulatedWorkgroup::AreInOneCopy() const {
  const EmulatedWave* first = nullptr;
  for (const std::unique_ptr<EmulatedWave>& wave : state_.waves) {
    if (wave->standing != Standing::kRuns) continue;
    if (first == nullptr) first = wave.get();
    if (!progress_.Covers(wave->at) || wave->signalled_at[kWorkgroupBarrier] != first->signalled_at[kWorkgroupBarrier])
      return false;
  }
  return true;
}

bool EmulatedWorkgroup::IsBehind(const EmulatedWave& wave, const EmulatedWave& other) const {
  if (wave.is_ahead != other.is_ahead) return other.is_ahead;
  return progress_.IsBehind({wave.number, wave.at}, {other.number, other.at});
}

// Null if every wave that can run has polled, or if none can.
EmulatedWave* EmulatedWorkgroup::ChooseWave() {
  const Schedule& schedule = state_.schedule;
  EmulatedWave* chosen = nullptr;
  uint64_t best = UINT64_MAX;
  const bool goes_by_loops = schedule.timing == RunTiming::kPlain && AreInOneCopy();
  for (const std::unique_ptr<EmulatedWave>& wave : state_.waves) {
    if (wave->standing != Standing::kRuns || wave->has_polled) continue;
    const uint64_t place = schedule.timing == RunTiming::kPlain    ? ProgressOf(*wave)
                           : schedule.timing == RunTiming::kSeeded ? state_.random.Below(UINT32_MAX)
                           : schedule.favours_last_wave            ? state_.waves.size() - wave->number
                                                                   : wave->number;
    const uint64_t rank = place | (wave->is_ahead ? uint64_t{1} << 63 : 0);
    const bool is_first = chosen == nullptr || (goes_by_loops ? IsBehind(*wave, *chosen) : rank < best);
    const bool is_level = !is_first && (goes_by_loops ? !IsBehind(*chosen, *wave) : rank == best);
    if (is_first || (is_level && schedule.favours_last_wave)) chosen = wave.get();
    best = std::min(best, rank);
  }
  if (chosen != nullptr && chosen->is_ahead) {
    for (const std::unique_ptr<EmulatedWave>& wave : state_.waves) wave->is_ahead = false;
  }
  return chosen;
}

// A turn ends just after a load that has read what it did before.
bool EmulatedWorkgroup::HasSpun(const EmulatedWave& wave, uint32_t from, uint64_t instructions) {
  if (!state_.setup.launch.stops_when_stuck || !wave.has_polled_memory || wave.at != from) return false;
  const uint32_t load = from - 1;
  return reads_.Polls(load) && reads_.Of(load).is_endless && instructions <= reads_.Of(load).loop.size();
}

EmulatedWorkgroup::Halt EmulatedWorkgroup::Run() {
  ThrowIfStopped();
  const uint64_t stretch =
      state_.schedule.is_watched ? kLongestWatchedTurn * state_.waves.size() : kInstructionsBetweenReports;
  for (const uint64_t pause = state_.instructions + stretch; state_.instructions < pause;) {
    if (EmulatedWave* wave = ChooseWave()) {
      const uint64_t before = state_.instructions;
      const uint32_t from = wave->at;
      RunWave(*wave);
      wave->instructions += state_.instructions - before;
      if (!HasSpun(*wave, from, state_.instructions - before)) spinning_rounds_ = 0;
      continue;
    }
    bool can_run = false;
    bool awaits_others = false;
    for (const std::unique_ptr<EmulatedWave>& wave : state_.waves) {
      can_run = std::exchange(wave->has_polled, false) || can_run;
      awaits_others = std::exchange(wave->has_polled_memory, false) || awaits_others;
    }
    spinning_rounds_ = std::min(spinning_rounds_ + 1, kRoundsOfSpin);
    if (awaits_others) return Halt::kAwaitsOthers;
    if (can_run) continue;
    const auto waiting =
        std::ranges::find(state_.waves, Standing::kWaitsAtBarrier, [](const auto& wave) { return wave->standing; });
    if (waiting != state_.waves.end()) StopInDeadlock(**waiting);
    if (state_.skipped_barriers) state_.skipped_barriers->Report(state_.setup.program, state_.faults);
    return Halt::kHasEnded;
  }
  return Halt::kHasRunLong;
}

bool EmulatedWorkgroup::PausesBefore(const RunStep& step, EmulatedWave& wave) {
  if (!state_.lands_at_once()) return false;
  const bool turns = std::exchange(wave.last_lds_use, step.lds_use) != step.lds_use;
  const bool has_lapped = progress_.TakeLap(wave.number);
  if ((turns || has_lapped) && AreInOneCopy()) {
    return turns || std::ranges::any_of(state_.waves, [&](const std::unique_ptr<EmulatedWave>& other) {
             return other->standing == Standing::kRuns && !other->has_polled && IsBehind(*other, wave);
           });
  }
  if (!turns) return false;
  wave.is_ahead = std::ranges::any_of(state_.waves, [&](const std::unique_ptr<EmulatedWave>& other) {
    // One that has taken another barrier may be in another copy of the loop.
    const bool is_in_lap = other->signalled_at[kWorkgroupBarrier] == wave.signalled_at[kWorkgroupBarrier]
                               ? turn_lap_.first <= other->at && other->at <= turn_lap_.last
                               : turn_lap_.first != kNowhere;
    return other.get() != &wave && other->standing == Standing::kRuns && is_in_lap;
  });
  return true;
}

void EmulatedWorkgroup::RunWave(EmulatedWave& wave) {
  if (state_.instructions >= max_instructions_) StopAtLimit();
  // The loop to blame at the limit is one that is still going round in the second half of the run.
  if (state_.instructions >= next_lap_reset_) {
    widest_lap_ = {};
    next_lap_reset_ = UINT64_MAX;
  }
  const bool is_seeded = state_.schedule.timing == RunTiming::kSeeded;
  const uint64_t turn = is_seeded                    ? 1 + state_.random.Below(kLongestSeededTurn)
                        : state_.schedule.is_watched ? kLongestWatchedTurn
                                                     : kLongestTurn;
  const uint64_t end = std::min({state_.instructions + turn, max_instructions_, next_lap_reset_});
  DecodedCode& code = state_.setup.code;
  WaveControl control(state_, wave);
  turn_lap_ = {};
  while (state_.instructions < end) {
    const RunStep* step = &code.At(wave.at);
    if (control.Skips(*step)) {
      GoTo(step->next, *step, wave);
      continue;
    }
    step = &control.Shifted(*step);
    if (step->lds_use != LdsUse::kNone && PausesBefore(*step, wave)) return;
    Prepare(*step, wave);
    if (!Perform(*step, wave)) return;
  }
  wave.is_ahead = !is_seeded;
}

inline void EmulatedWorkgroup::Prepare(const RunStep& step, EmulatedWave& wave) {
  wave.ClearNewRegisters(step);
  if (step.has_waits && state_.follows_flights) Landing(state_, wave).Wait(step.op.waits);
  if (step.orders_memory && state_.global_races) state_.global_races->Issue(wave.number, step);
  if (state_.faults.Wants(Rule::kMissingWait) && wave.in_flight.HoldsAny(step.touched()))
    Landing(state_, wave).CheckRegisters(step);
}

inline void EmulatedWorkgroup::GoTo(uint32_t next, const RunStep& step, EmulatedWave& wave) {
  if (next == kNowhere)
    state_.faults.Stop(Rule::kUnchecked, step.at,
                       {.message = "the wave goes on from here to where there is no instruction"});
  if (state_.setup.has_facts && !state_.setup.FactsHold(step.at, wave.registers))
    state_.faults.Stop(Rule::kUnchecked, step.at, {.message = "what assume= states here does not hold"});
  wave.at = next;
  progress_.Move(wave.number, step.at, next);
  ++state_.instructions;
  if (next > step.at) return;
  const Transfer transfer = state_.setup.program.instructions[step.at].transfer;
  if (step.kind != StepKind::kBranch && transfer != Transfer::kBranch) return;
  turn_lap_ = {std::min(turn_lap_.first, next), std::max(turn_lap_.last, step.at)};
  if (widest_lap_.first == kNowhere || step.at - next > widest_lap_.last - widest_lap_.first)
    widest_lap_ = {next, step.at};
}

inline bool EmulatedWorkgroup::Perform(const RunStep& step, EmulatedWave& wave) {
  uint32_t next = step.next;
  if (step.follows != 0 && step.kind != StepKind::kMemory && state_.follows_flights) {
    Landing landing(state_, wave);
    wave.in_flight.Issue(step, landing);
  }
  switch (step.kind) {
    case StepKind::kNothing:
      break;
    case StepKind::kCompute:
      if (!state_.schedule.skips_matrices || !step.op.IsMatrix()) state_.Compute(wave, step);
      break;
    case StepKind::kMemory:
      transfers_.Issue(wave, step);
      break;
    case StepKind::kBranch:
      if (WaveControl(state_, wave).IsTaken(step)) next = step.target;
      break;
    case StepKind::kJump:
      if (wave.overflows != nullptr) wave.overflows->ChangeState(step);
      next = WaveControl(state_, wave).Jump(step);
      FollowCalls(step, next, wave);
      break;
    case StepKind::kState:
      if (wave.overflows != nullptr) wave.overflows->ChangeState(step);
      WaveControl(state_, wave).ChangeState(step);
      break;
    case StepKind::kBarrier:
      if (Synchronisation(state_, wave).Run(step)) {
        GoTo(next, step, wave);
      } else {
        wave.standing = Standing::kWaitsAtBarrier;
      }
      return false;
    case StepKind::kEnd:
      ++state_.instructions;
      Synchronisation(state_, wave).End();
      return false;
    case StepKind::kTrap:
    case StepKind::kUnknown:
      StopAtUnknown(step, wave);
  }
  if (state_.watcher != nullptr && step.op.flow != Flow::kNext)
    state_.watcher->OnJump({state_.number, wave.number}, step.at, next);
  GoTo(next, step, wave);
  return !wave.has_polled;
}

void EmulatedWorkgroup::StopAtUnknown(const RunStep& step, const EmulatedWave& wave) {
  const std::string message =
      step.kind == StepKind::kTrap
          ? fmt::format("wave {} traps here, as at a failed assertion, and the run stops", wave.number)
      : step.name.empty() ? "these bytes are no instruction, so the run stops"
                          : "this instruction cannot be run, so the run stops";
  state_.faults.Stop(Rule::kUnchecked, step.at, {.message = message});
}

void EmulatedWorkgroup::StopInDeadlock(const EmulatedWave& wave) {
  state_.faults.Stop(
      Rule::kDeadlock, wave.at,
      {.message =
           fmt::format("wave {} waits here for ever: no wave is left that could complete the barrier", wave.number)});
}

void EmulatedWorkgroup::StopAtLimit() {
  const std::string limit =
      fmt::format("the workgroup has not ended after {} instructions (--max-instructions)", max_instructions_);
  if (widest_lap_.first == kNowhere) {
    const auto live =
        std::ranges::find_if(state_.waves, [](const auto& wave) { return wave->standing != Standing::kHasEnded; });
    state_.faults.Stop(Rule::kInstructionLimit, (*live)->at, {.message = limit + ", and has got as far as this"});
  }
  state_.faults.Stop(Rule::kInstructionLimit, widest_lap_.last,
                     {.producer = widest_lap_.first,
                      .message = fmt::format("{}; it is still in the loop at {}", limit,
                                             JumpName(state_.setup.program, widest_lap_.first)),
                      .producer_note = "the loop starts here"});
}

}  // namespace wavecnt::inline emulator
