#include "verifier/races/workgroup_run.h"

#include <algorithm>
#include <utility>

#include "analysis/claims.h"
#include "support/stop_request.h"
#include "verifier/races/search_limits.h"

namespace wavecnt::inline verifier {
namespace {

using Status = RunningWave::Status;

}  // namespace

WorkgroupRun::WorkgroupRun(const RaceSubject& subject, const Dispatch& dispatch, LaneSlice& slice)
    : subject_(subject),
      program_(subject.program()),
      dispatch_(dispatch),
      slice_(slice),
      loops_(subject.Loops()),
      values_(program_.target.wave_size),
      executor_(values_, slice, dispatch),
      footprints_(executor_),
      budget_(SearchLimits::StepsFor(subject.instructions(), dispatch.waves())) {}

WorkgroupState WorkgroupRun::Start() {
  WorkgroupState path = {{}, Barriers(dispatch_.waves()), Ordering(subject_.queues(), dispatch_.waves())};
  for (size_t wave = 0; wave < dispatch_.waves(); ++wave) {
    path.waves.push_back({executor_.Start(wave)});
    if (loops_.last_latch[0] != kNowhere) path.waves.back().iterations[0] = 1;
  }
  for (const Word bound : dispatch_.IdBounds(values_)) path.decisions.Add(values_, {bound});
  return path;
}

WorkgroupRun::Outcome WorkgroupRun::Lose(const WorkgroupState& path, uint32_t at) {
  OnLost(path, at);
  return Outcome::kOver;
}

bool WorkgroupRun::Advance(WorkgroupState& path) {
  for (bool has_moved = true; has_moved;) {
    has_moved = false;
    for (size_t wave = 0; wave < path.waves.size(); ++wave) {
      const uint32_t before = path.waves[wave].steps;
      if (path.waves[wave].status == Status::kRunning && RunWave(path, wave) == Outcome::kOver) return false;
      has_moved = has_moved || path.waves[wave].steps != before;
    }
  }
  if (std::ranges::count(path.waves, Status::kAtFork, &RunningWave::status) > 0) return true;
  const auto stuck = std::ranges::find(path.waves, Status::kRunning, &RunningWave::status);
  if (stuck != path.waves.end()) {
    OnMismatch(path, static_cast<size_t>(stuck - path.waves.begin()),
               slice_[stuck->wave.block].steps[stuck->wave.step].at, kNowhere, Mismatch::kNeverCompletes);
  }
  return false;
}

WorkgroupRun::Outcome WorkgroupRun::RunWave(WorkgroupState& path, size_t wave) {
  ThrowIfStopped();
  RunningWave& running = path.waves[wave];
  Outcome outcome = Outcome::kGoesOn;
  while (outcome == Outcome::kGoesOn) {
    ++work_;
    const std::vector<Step>& steps = slice_[running.wave.block].steps;
    if (running.wave.step == steps.size()) {
      outcome = IsSpent() ? Outcome::kOver : LeaveBlock(path, wave);
    } else {
      const Step& step = steps[running.wave.step];
      if (step.has_facts && !LearnFacts(path, wave, step.at, false)) return Deny(path, wave, step.at);
      if (step.watch != Watch::kNone) outcome = Observe(path, wave, step);
      if (outcome >= Outcome::kBlocked) return outcome;
      if (IsSpent()) return Outcome::kOver;
      if (step.runs) executor_.Execute(step, running.wave);
      if (step.kind == Step::Kind::kSetVskip)
        running.wave.skipping = SkippingOf(path, executor_.Skips(step, running.wave));
      if (step.has_facts && !LearnFacts(path, wave, step.at, true)) return Deny(path, wave, step.at);
      ++running.wave.step;
    }
    ++running.steps;
  }
  return outcome;
}

std::optional<bool> WorkgroupRun::Decide(const WorkgroupState& path, size_t wave, Word test) const {
  const std::optional<bool> known = path.decisions.Decide(values_, test);
  const Decisions& own = path.waves[wave].own_facts;
  return known || own.all().empty() ? known : own.Decide(values_, test);
}

// In a proof, a fact binds the other waves only if they hold the same value, and this wave is sure to have come here.
bool WorkgroupRun::LearnFacts(WorkgroupState& path, size_t wave, uint32_t at, bool has_run) {
  RunningWave& running = path.waves[wave];
  const bool may_be_absent = MayBeAbsent(path, wave);
  for (const Fact& fact : program_.annotation(at).facts) {
    if (IsAboutResult(fact, program_.op(at)) != has_run) continue;
    const Word holds = executor_.Holds(running.wave, fact);
    if (const std::optional<bool> known = Decide(path, wave, holds)) {
      if (!*known) return false;
    } else if (dispatch_.is_for_proof() && (may_be_absent || values_.AgreementOn(holds) != Agreement::kSure)) {
      running.own_facts.Add(values_, {holds});
    } else if (!Assume(path, {holds})) {
      return false;
    }
  }
  return true;
}

// An assume= is false, so the wave cannot have come here. It may have left before, or never have started, so a proof
// goes on with the other waves.
WorkgroupRun::Outcome WorkgroupRun::Deny(WorkgroupState& path, size_t wave, uint32_t at) {
  denied_fact_ = std::min(denied_fact_, at);
  if (!dispatch_.is_for_proof() || path.join || !MayBeAbsent(path, wave)) return Outcome::kOver;
  ++path.waves[wave].steps;
  Retire(path, wave);
  return Outcome::kYields;
}

WorkgroupRun::Outcome WorkgroupRun::Observe(WorkgroupState& path, size_t wave, const Step& step) {
  const Operation& op = program_.op(step.at);
  if (IsBarrier(op)) {
    const Outcome outcome = Synchronise(path, wave, step.at);
    if (path.barriers.depends_on_timing()) OnLooseBarrier(step.at);
    return outcome;
  }
  if (subject_.LeadsOutOfSight(BlockOf(path.waves[wave].wave), step.at)) {
    if (!CanStepOver(step.at)) return Lose(path, step.at);
    if (program_.target.convention == CallingConvention::kLlvm)
      path.ordering.Wait(wave, Waits::Zero(kCallCounters), false);
  }
  if (!op.waits.empty()) path.ordering.Wait(wave, op.waits, subject_.is_on_one_unit());
  const Skipping skipping = IsSkippable(op) ? path.waves[wave].wave.skipping : Skipping::kNo;
  if (skipping == Skipping::kYes) return Outcome::kGoesOn;
  if (skipping == Skipping::kMaybe) return subject_.IsAccess(op) ? Lose(path, step.at) : Outcome::kGoesOn;
  if (op.IsMemory()) path.ordering.Issue(wave, op);
  if (subject_.IsAccess(op)) Access(path, wave, step);
  return Outcome::kGoesOn;
}

// A callee that could not be copied in is taken to keep to the calling convention. A proof takes no such thing.
bool WorkgroupRun::CanStepOver(uint32_t at) {
  if (program_.instructions[at].transfer != Transfer::kCall || dispatch_.is_for_proof()) return false;
  const Callee& callee = slice_.CalleeAt(at);
  return !callee.may_touch_lds && !(callee.has_flat_accesses && subject_.has_flat_accesses());
}

Skipping WorkgroupRun::SkippingOf(WorkgroupState& path, Word test) {
  const std::optional<bool> skips = path.decisions.Decide(values_, test);
  return !skips ? Skipping::kMaybe : *skips ? Skipping::kYes : Skipping::kNo;
}

void WorkgroupRun::Access(WorkgroupState& path, size_t wave, const Step& step) {
  const Operation& op = program_.op(step.at);
  const std::optional<Footprints::Parts> parts =
      program_.instructions[step.at].has_symbol ? std::nullopt : footprints_.Of(path.waves[wave].wave, op);
  if (!parts) return OnAccess(path, wave, step, 0, nullptr);
  Touch touch = TouchOf(op, step.at);
  for (size_t part = 0; part < parts->size(); ++part) {
    touch.bytes = (*parts)[part];
    if (path.waves[wave].doubted_until) touch.bytes.certain = 0;
    OnAccess(path, wave, step, part, &touch);
    if (touch.bytes.hull.empty()) continue;
    path.ordering.Add(wave, touch, path.Live(), [&](const Touch& earlier, size_t owner, const Touch& later) {
      ++work_;
      if (!footprints_.Overlap(earlier.bytes, later.bytes, false).empty())
        OnConflict(path, earlier, owner, later, wave);
    });
  }
  work_ += static_cast<int64_t>(path.ordering.size() / 64);
}

WorkgroupRun::Outcome WorkgroupRun::Synchronise(WorkgroupState& path, size_t wave, uint32_t at) {
  const Operation& op = program_.op(at);
  if (op.Is(Special::kBarrier)) {
    if (!path.barriers.HasSignalled(wave, kWorkgroupBarrier)) Signal(path, wave, at, kWorkgroupBarrier);
    return Await(path, wave, at, kWorkgroupBarrier);
  }
  const std::optional<size_t> joined = path.barriers.Joined(wave);
  if (op.Is(Special::kBarrierLeave)) {
    if (path.barriers.Leave(wave) && joined) Release(path, *joined);
    return Outcome::kYields;
  }
  // M0 has a named barrier's number, and above that how many members it has.
  const Word m0 = op.Reads(Registers(kM0)) ? executor_.Read(path.waves[wave].wave, kM0) : 0;
  if (!m0.is_number()) return Lose(path, at);
  const bool is_numbered = !op.Reads(Registers(kM0)) || op.immediate != 0;
  const int number = is_numbered ? static_cast<int16_t>(op.immediate) : static_cast<int>(m0.bits & 63);
  const std::optional<size_t> barrier = op.Is(Special::kBarrierWait) && number > 0 ? joined : BarrierNumbered(number);
  if (op.Is(Special::kBarrierJoin)) path.barriers.Join(wave, std::max(number, 0));
  if (!barrier) return Outcome::kYields;
  const auto members = static_cast<uint8_t>(m0.bits >> 16 & 63);
  if (op.Is(Special::kBarrierInit) || (op.Is(Special::kBarrierSignal) && members != 0)) {
    path.barriers.SetMembers(*barrier, members);
    path.waves[wave].inits.known |= 1U << *barrier;
  }
  if (op.Is(Special::kBarrierWait)) return Await(path, wave, at, *barrier);
  return op.Is(Special::kBarrierSignal) ? Signal(path, wave, at, *barrier) : Outcome::kYields;
}

WorkgroupRun::Outcome WorkgroupRun::Signal(WorkgroupState& path, size_t wave, uint32_t at, size_t barrier) {
  if (barrier < kFirstNamedBarrier) {
    const uint32_t earlier = std::exchange(path.waves[wave].signalled_at[barrier], at);
    if (path.barriers.HasSignalled(wave, barrier)) {
      OnMismatch(path, wave, at, earlier, Mismatch::kSecondSignal);
      return Lose(path, at);
    }
  }
  // Under other timing, the signal could come before another wave's s_barrier_init.
  KnownInits& inits = path.waves[wave].inits;
  if (barrier >= kFirstNamedBarrier && (inits.known >> barrier & 1) == 0) OnLooseBarrier(at);
  if (barrier == kWorkgroupBarrier) inits.signalled = inits.known;
  ++path.waves[wave].steps;
  path.ordering.Signal(wave, barrier);
  work_ += static_cast<int64_t>(path.ordering.size() / 16);
  OnSignal(path, wave, at, barrier);
  if (path.barriers.Signal(wave, barrier)) Release(path, barrier);
  return Outcome::kYields;
}

WorkgroupRun::Outcome WorkgroupRun::Await(WorkgroupState& path, size_t wave, uint32_t at, size_t barrier) {
  if (barrier == kWorkgroupBarrier && !path.barriers.HasSignalled(wave, barrier)) {
    OnMismatch(path, wave, at, kNowhere, Mismatch::kNoSignal);
    return Lose(path, at);
  }
  if (!path.barriers.Pass(wave, barrier)) return Outcome::kBlocked;
  path.ordering.Pass(wave, barrier, path.Live());
  if (barrier == kWorkgroupBarrier) path.waves[wave].inits.known |= path.waves[wave].inits.released;
  OnPass(path, wave, at, barrier);
  return Outcome::kGoesOn;
}

void WorkgroupRun::Release(WorkgroupState& path, size_t barrier) {
  path.ordering.Release(barrier);
  if (barrier == kWorkgroupBarrier) {
    uint32_t signalled = 0;
    for (const RunningWave& running : path.waves) signalled |= running.inits.signalled;
    for (RunningWave& running : path.waves) running.inits.released = signalled;
  }
  OnRelease(path, barrier);
}

void WorkgroupRun::End(WorkgroupState& path, size_t wave) {
  has_wave_ended_ = true;
  Retire(path, wave);
}

// The hardware lets all that it has in flight finish, and then counts it as having come to the barrier.
void WorkgroupRun::Retire(WorkgroupState& path, size_t wave) {
  retired_ |= 1U << wave;
  RunningWave& running = path.waves[wave];
  for (const size_t barrier : {kWorkgroupBarrier, kClusterBarrier}) {
    if (path.barriers.HasSignalled(wave, barrier))
      OnMismatch(path, wave, running.signalled_at[barrier], kNowhere, Mismatch::kNoWait);
  }
  running = {.wave = {kNowhere, 0, Skipping::kNo, {}},
             .status = Status::kEnded,
             .steps = running.steps,
             .route = running.route};
  path.ordering.Wait(wave, Waits::Zero(kMemoryCounters), false);
  path.ordering.Signal(wave, kWorkgroupBarrier);
  if (path.barriers.End(wave)) Release(path, kWorkgroupBarrier);
}

Decision WorkgroupRun::Takes(const Wave& wave, size_t edge) const {
  const Block& block = BlockOf(wave);
  const Operation& last = program_.op(block.end - 1);
  if (block.successors.size() == 1 || last.condition == Condition::kNone) return {1};
  const Decision taken = executor_.Taken(wave, last);
  return {taken.test, taken.holds == block.successors[edge].taken};
}

WorkgroupRun::Outcome WorkgroupRun::LeaveBlock(WorkgroupState& path, size_t wave) {
  RunningWave& running = path.waves[wave];
  const Block& block = BlockOf(running.wave);
  const SlicedBlock& sliced = slice_[running.wave.block];
  uint32_t next = sliced.join;
  if (sliced.branches) {
    const Decision first = Takes(running.wave, 0);
    const std::optional<bool> known = IsJumpTable(block) ? std::nullopt : Decide(path, wave, first.test);
    next = known ? block.successors[*known == first.holds ? 0 : 1].block : kNowhere;
  }
  const uint32_t most_iterations = IsPressed() ? SearchLimits::kLongLoopIfPressed : SearchLimits::kLongLoop;
  const bool is_long = next <= running.wave.block && running.iterations[next] >= most_iterations;
  if (is_long || (sliced.branches && next == kNowhere)) {
    running.status = Status::kAtFork;
  } else if (next != kNowhere || path.join == kNowhere) {
    Enter(path, wave, next);
  } else if (path.join) {
    return Lose(path, block.end - 1);
  } else {
    End(path, wave);
  }
  return running.status == Status::kRunning ? Outcome::kGoesOn : Outcome::kYields;
}

void WorkgroupRun::Enter(WorkgroupState& path, size_t wave, uint32_t block) {
  RunningWave& running = path.waves[wave];
  if (block != kNowhere && loops_.last_latch[block] != kNowhere) {
    uint32_t& iteration = running.iterations[block];
    iteration = block <= running.wave.block ? iteration + 1 : 1;
  }
  if (running.doubted_until == block) running.doubted_until.reset();
  running.wave.block = block;
  running.wave.step = 0;
  running.status = path.join == block ? Status::kAtJoin : Status::kRunning;
  OnEnter(running);
}

void WorkgroupRun::Send(WorkgroupState& path, size_t wave, size_t edge) {
  Wave& own = path.waves[wave].wave;
  const Block& block = BlockOf(own);
  const Condition has_lanes = block.successors[edge].taken ? Condition::kExecSet : Condition::kExecZero;
  if (dispatch_.is_for_proof() && program_.op(block.end - 1).condition == has_lanes)
    own.not_empty = executor_.Exec(own);
  Enter(path, wave, block.successors[edge].block);
}

bool WorkgroupRun::TakeEdge(WorkgroupState& path, size_t edge) {
  const size_t leader = path.Leader();
  const uint32_t fork = path.Fork();
  const Block& block = subject_.function().blocks[fork];
  const Condition condition = program_.op(block.end - 1).condition;
  if (!slice_[fork].branches && edge > 0) return false;
  for (size_t wave = leader; wave < path.waves.size(); ++wave) {
    RunningWave& running = path.waves[wave];
    if (running.status != Status::kAtFork || running.wave.block != fork) continue;
    if (!slice_[fork].branches) {
      Enter(path, wave, slice_[fork].join);
      continue;
    }
    const Decision decision = Takes(running.wave, edge);
    const std::optional<bool> known = Decide(path, wave, decision.test);
    if (dispatch_.is_for_proof() && !known && wave != leader) continue;
    const bool follows = known ? *known == decision.holds : Assume(path, decision);
    if (!follows && (wave == leader || (!known && !Assume(path, {decision.test, !decision.holds})))) return false;

    // Code that is run with no lanes touches no bytes, so to enter it casts no doubt on what the wave does there.
    const bool tests_exec = condition == Condition::kExecZero || condition == Condition::kExecSet;
    const bool is_guess = IsJumpTable(block) || (!tests_exec && values_.IsGuess(decision.test));
    const bool may_part = dispatch_.is_for_proof() ? !known && values_.AgreementOn(decision.test) != Agreement::kSure
                                                   : !known && !tests_exec && wave != leader;
    if (!path.join && (is_guess || may_part)) OnGuess(block.end - 1);
    if (is_guess && !running.doubted_until) running.doubted_until = slice_[fork].join;
    Send(path, wave, follows ? edge : 1 - edge);
  }
  // Waves with another copy of the code may be waiting to test the same value.
  for (RunningWave& running : path.waves) {
    if (running.status == Status::kAtFork) running.status = Status::kRunning;
  }
  return true;
}

uint32_t WorkgroupRun::IterationOf(const RunningWave& running) const {
  const auto found = running.iterations.find(LoopOf(running.wave.block));
  return found == running.iterations.end() ? 0 : found->second;
}

}  // namespace wavecnt::inline verifier
