#include "sim/compute_unit.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "models/hazards.h"
#include "sim/what_if.h"

namespace wavecnt::inline sim {
namespace {

constexpr int kWaveBits = 24;
constexpr int kAgeBits = 32;
constexpr int kHighestPriority = 3;
constexpr Cycle kSleepCycles = 64;

}  // namespace

ComputeUnit::ComputeUnit(const RunContext& context, const Launch& launch)
    : context_(context),
      program_(context.paths.program),
      timing_(context.timing),
      launch_(launch),
      queue_model_(program_.target, context.paths.function.memory_ordered()),
      alu_(program_.target, timing_, outcome_.busy),
      memory_(program_, timing_, context_.surroundings, context.paths.assumptions, outcome_.busy),
      simds_(static_cast<size_t>(timing_.simds)),
      workgroups_(std::ranges::max(launch.waves, {}, &WaveLaunch::workgroup).workgroup + 1) {
  if (context.options.seed) random_.emplace(*context.options.seed);
  std::ranges::copy_if(context.listeners, std::back_inserter(operation_listeners_), &Listener::WantsOperations);
  std::ranges::copy_if(context.listeners, std::back_inserter(time_listeners_), &Listener::WantsTimes);
  for (const WaveLaunch& wave : launch.waves) waves_.push_back({.launch = wave, .now = wave.start});
  for (size_t place = 0; place < std::min(workgroups_.size(), launch.queue.size()); ++place) StartWorkgroup(place, 0);
  if (!launch.queue.empty()) return;
  for (Wave& wave : waves_) {
    wave.age = next_age_++;
    if (!launch.joins_on_start) wave.member = workgroups_[wave.launch.workgroup].barriers.Add();
    workgroups_[wave.launch.workgroup].waves.push_back(&wave);
  }
  resident_.resize(simds_.size());
  Admit(0);
}

// A trace says when each workgroup started. If the simulated ones before it are slower, it must wait for their slots,
// or the waves would pile up as no GPU lets them.
void ComputeUnit::Admit(Cycle now) {
  for (; dispatched_ < workgroups_.size(); ++dispatched_) {
    const std::vector<Wave*>& waves = workgroups_[dispatched_].waves;
    std::vector<int64_t> resident = resident_;
    for (const Wave* wave : waves) ++resident[static_cast<size_t>(wave->launch.simd)];
    if (std::ranges::max(resident) > launch_.slots && std::ranges::max(resident_) > 0) return;
    resident_ = std::move(resident);
    const Cycle delay = waves.empty() ? 0 : std::max<Cycle>(now - waves.front()->launch.start, 0);
    for (Wave* wave : waves) {
      wave->now = wave->launch.start += delay;
      turns_.push(TurnOf(*wave));
    }
  }
}

// The next of the grid takes the place of one that has ended. One dispatcher feeds several units, a wave at a time.
void ComputeUnit::StartWorkgroup(size_t place, Cycle now) {
  const QueuedWorkgroup& queued = launch_.queue[dispatched_++];
  context_.surroundings.is_first_round = queued.is_in_first_round;
  context_.surroundings.bandwidth = queued.bandwidth;
  const auto size = static_cast<size_t>(launch_.group_waves);
  workgroups_[place] = {Barriers(), {}, queued.id, queued.space};
  const Cycle start = std::max(now, dispatcher_free_);
  dispatcher_free_ = start + launch_.group_waves * timing_.dispatch_gap * timing_.simds / launch_.unit_simds;
  for (Wave& wave : std::span(waves_).subspan(place * size, size)) {
    WaveLaunch launch = wave.launch;
    launch.id = next_age_;
    launch.start = start + launch.number * timing_.wave_launch_gap;
    wave = {.launch = launch, .age = next_age_++, .now = launch.start};
    wave.member = workgroups_[place].barriers.Add();
    turns_.push(TurnOf(wave));
  }
}

ComputeUnit::Turn ComputeUnit::TurnOf(const Wave& wave) const {
  const bool in_lds_queue = wave.has_operands && wave.instruction->op->IsLds();
  const uint64_t urgency = static_cast<uint64_t>(kHighestPriority - wave.priority) << kAgeBits | wave.age;
  return {wave.now, in_lds_queue ? wave.ready_since : wave.now,
          urgency << kWaveBits | static_cast<uint64_t>(&wave - waves_.data())};
}

bool ComputeUnit::IsDropped(const Wave& wave) const {
  const WhatIf* what_if = context_.options.what_if;
  return what_if != nullptr && wave.instruction->op->IsVmem() && what_if->Drops(wave.at, wave.launch.number);
}

Seat ComputeUnit::SeatOf(const Wave& wave) const {
  if (!launch_.spans_halves) return {wave.launch.simd, wave.launch.simd};
  return {wave.launch.simd, static_cast<int>(static_cast<int64_t>(wave.launch.workgroup) *
                                             timing_.simds_per_memory_pipe % launch_.simds)};
}

// Most of its steps do little, so calls would be a fifth of its time.
[[gnu::flatten]] ComputeUnit::Outcome ComputeUnit::Run(uint64_t most_instructions) {
  const uint64_t until_warm = most_instructions / 4;
  while (!turns_.empty() && outcome_.stopped_at == kNowhere) {
    Wave& wave = waves_[turns_.top().rank % (1U << kWaveBits)];
    turns_.pop();
    if (wave.state == nullptr) Start(wave);
    while (Step(wave)) {
      if (outcome_.instructions <= until_warm) outcome_.warm = wave.now;
      if (outcome_.instructions >= most_instructions) {
        outcome_.stopped_at = wave.at;
        break;
      }
      if (!turns_.empty() && TurnOf(wave) > turns_.top()) {
        turns_.push(TurnOf(wave));
        break;
      }
    }
  }
  for (const Wave& wave : waves_) {
    if (wave.state == nullptr) continue;
    outcome_.wave_cycles += wave.now - wave.launch.start;
    outcome_.cycles = std::max(outcome_.cycles, wave.now);
  }
  outcome_.cycles -= context_.options.origin.value_or(launch_.waves.front().start);
  outcome_.lds_bytes = static_cast<double>(memory_.lds_bytes());
  outcome_.final_writeback = memory_.hierarchy().FinalWriteBack();
  outcome_.bytes = memory_.hierarchy().bytes();
  for (const auto& [pipe, level] : {std::pair(Pipe::kL2, MemoryLevel::kL2), std::pair(Pipe::kMall, MemoryLevel::kMall),
                                    std::pair(Pipe::kDram, MemoryLevel::kDram)})
    outcome_.busy[Index(pipe)] = static_cast<Cycle>(memory_.hierarchy().busy()[Index(level)]);
  return outcome_;
}

void ComputeUnit::Start(Wave& wave) {
  // With no grid each workgroup is the first, so that it has work to do, and has memory of its own.
  const uint32_t slot = launch_.queue.empty() ? wave.launch.id : static_cast<uint32_t>(&wave - waves_.data());
  const WaveIdentity place = {slot, wave.launch.number, workgroups_[wave.launch.workgroup].id,
                              launch_.queue.empty() ? wave.launch.workgroup : workgroups_[wave.launch.workgroup].space};
  std::unique_ptr<Path> path = wave.launch.replay != nullptr
                                   ? StartReplay(context_.paths, place, wave.launch.replay->instructions)
                                   : StartPath(context_.paths, place);
  const bool worst_case = context_.options.worst_case;
  wave.state = std::make_unique<Resident>(
      Resident{std::move(path), {program_, queue_model_, worst_case, random_ ? &*random_ : nullptr}, std::nullopt});
  if (const std::optional<uint64_t> seed = context_.options.seed)
    wave.state->delays.emplace(Mix(Mix(*seed) + wave.launch.id));
  MoveTo(wave.state->path->Next(), wave);
  const Function& function = context_.paths.function;
  if (worst_case && function.callable && wave.at == function.entry()) wave.state->queues.StartCallerOperations();
  if (launch_.joins_on_start) wave.member = workgroups_[wave.launch.workgroup].barriers.Add();
  ++outcome_.waves;
}

void ComputeUnit::MoveTo(uint32_t at, Wave& wave) const {
  wave.at = at;
  wave.instruction = &program_.instructions[at];
  wave.has_operands = false;
}

// Makes one move. Returns whether the wave can make another, as it cannot at a barrier or at its end.
bool ComputeUnit::Step(Wave& wave) {
  const Operation& op = *wave.instruction->op;
  if (!std::exchange(wave.has_operands, true)) {
    const Cycle before = wave.now;
    AwaitOperands(wave);
    wave.ready_since = wave.now;
    if (wave.now > before) return true;
  }
  if (AwaitPipe(wave)) return true;

  // Before gfx11 a trace shows a barrier when it opens; from then on, when the wave comes to it.
  const bool blocks = op.Is(Special::kBarrier) || op.Is(Special::kBarrierWait);
  const bool logs_arrival = op.Is(Special::kBarrier) && program_.target.Has(Capability::kTracesBarrierOnArrival);
  const Cycle issued = wave.now;
  if (!std::exchange(wave.is_parked, false)) {
    if (!blocks || logs_arrival) Issue(wave);
    if (op.ArrivesAtBarrier()) Arrive(wave);
  }
  if (blocks) {
    Workgroup& workgroup = workgroups_[wave.launch.workgroup];
    // A wait with no signal is the verifier's to report, and holds nothing up here.
    wave.is_parked = workgroup.barriers.HasSignalled(wave.member, kWorkgroupBarrier) &&
                     !workgroup.barriers.Pass(wave.member, kWorkgroupBarrier);
    if (wave.is_parked) {
      workgroup.parked.push_back(&wave);
      return false;
    }
    Stall(wave, {workgroup.barrier_opened, Cause::kBarrier});
    if (!logs_arrival) Issue(wave);
  }
  return Advance(wave, issued);
}

void ComputeUnit::AwaitOperands(Wave& wave) {
  const Instruction& instruction = *wave.instruction;
  const Operation& op = *instruction.op;
  CounterQueues& queues = wave.state->queues;
  Delayed delayed = {wave.now};
  if (op.Is(Special::kDelay)) return;
  if (instruction.transfer == Transfer::kEnd && timing_.end_awaits_stores != 0)
    queues.Wait(Waits::Zero(kMemoryCounters), delayed);
  if (op.Is(Special::kClause) || op.Is(Special::kNop) || op.IsCounterWait()) {
    delayed.AtLeast(wave.last_unit_issue + timing_.control_gap, Cause::kPipeline);
  }
  if (wave.delay_position < kPastAnyDelay) {
    if (wave.delay_position == 0) AluModel::AwaitDelay(wave.delay.first, wave.state->alus, delayed);
    if (wave.delay_position == wave.delay.skip) AluModel::AwaitDelay(wave.delay.second, wave.state->alus, delayed);
  }
  alu_.AwaitOperands(instruction, wave.state->alus, delayed);
  if (!op.waits.empty()) queues.Wait(op.waits, delayed);
  if (has_expert_scheduling_) queues.Finish(ImplicitlyFinished(op, instruction.mode), delayed);
  if (op.IsVmem()) queues.FinishOverwrittenTranslations(instruction, delayed);
  if (op.Is(Special::kBarrierWait)) queues.FinishBarrier(op, delayed);
  if (op.unit == Unit::kUnknown) {
    // It may have been a wait, so nothing after it can be called stale.
    Delayed unknown;
    queues.Wait(Waits::Zero(kMemoryCounters), unknown);
    context_.paths.assumptions.Note(Guess::kUndecoded, wave.at);
  }
  Stall(wave, delayed);

  // The registers are checked before a full counter holds the instruction, as the verifier checks them.
  std::optional<StaleAccess> stale = queues.Check(wave.at, wave.now);
  if (!stale && instruction.transfer == Transfer::kReturn) stale = queues.CheckReturn(wave.at);
  if (stale) {
    for (Listener* listener : context_.listeners) listener->OnStale(wave.launch.id, *stale);
  }
  if (const Events events = EventsInMode(op, instruction.mode); !events.empty()) {
    queues.MakeRoom(op, events, delayed);
    Stall(wave, delayed);
  }
}

bool ComputeUnit::AwaitPipe(Wave& wave) {
  const Operation& op = *wave.instruction->op;
  if (op.unit == Unit::kControl || IsDropped(wave)) return false;
  Delayed delayed = {wave.now};
  if (op.IsMemory()) memory_.AwaitPipe(op, SeatOf(wave), delayed);
  if (op.IsValu() || op.IsLds() || op.IsVmem() || (op.IsSalu() && op.special == Special::kNone)) {
    alu_.AwaitPipe(op, simds_[static_cast<size_t>(wave.launch.simd)], delayed);
  }
  const bool stalls = delayed.until > wave.now;
  Stall(wave, delayed);
  return stalls;
}

void ComputeUnit::Issue(Wave& wave) {
  const Operation& op = *wave.instruction->op;
  WaveAlus& alus = wave.state->alus;
  SimdAlus& simd = simds_[static_cast<size_t>(wave.launch.simd)];
  MemoryTimes times = {wave.now + timing_.export_latency, wave.now + timing_.message_latency};
  if (op.IsValu()) {
    times.done = alu_.IssueValu(op, wave.now, alus, simd);
    outcome_.flops += op.flops * program_.target.wave_size;
  } else if (IsDropped(wave)) {
    StartEvents(wave, {wave.now, wave.now});
    return Log(wave, wave.now, 0);
  } else if (op.IsMemory()) {
    times = memory_.Issue(wave.at, wave.state->path->access(), SeatOf(wave), wave.now);
    for (Listener* listener : context_.listeners) {
      listener->OnAccess(wave.at, wave.state->path->access());
      if (times.conflict_cycles > 0)
        listener->OnBankConflicts(wave.launch.id, wave.at, times.conflict_cycles, times.collision);
    }
    for (const Operand& operand : op.operands) {
      if (!operand.written && operand.registers.IsVector())
        std::fill_n(&alus.sent[operand.registers.first], operand.registers.count, times.sent);
    }
    if (!op.IsSmem()) alus.sources_sent = times.sent;
  } else if (op.IsSalu() && op.special == Special::kNone) {
    alu_.IssueSalu(op, wave.now, alus, simd);
  } else if (op.Is(Special::kNop)) {
    const int states = Progress(Spacing::kWaitStates, op, program_.target.family());
    Stall(wave, {wave.now + (states - 1) * timing_.issue_cycles, Cause::kNop});
  } else if (op.Is(Special::kSleep)) {
    Stall(wave, {wave.now + kSleepCycles * (op.immediate & 127), Cause::kSleep});
  } else if (op.Is(Special::kSetPriority)) {
    wave.priority = op.immediate & kHighestPriority;
  }
  StartEvents(wave, times);
  if (op.unit != Unit::kControl) wave.last_unit_issue = wave.now;
  if (op.Is(Special::kDelay)) wave.delay = DecodeDelay(op.immediate);
  wave.delay_position = op.Is(Special::kDelay) ? 0 : std::min(wave.delay_position + 1, kPastAnyDelay);

  // These are folded into the instruction after them.
  const bool is_free = op.Is(Special::kDelay) ||
                       (op.wait_encoding == WaitEncoding::kAlu && program_.target.Has(Capability::kFreeAluWait));
  const Cycle length = std::max(alu_.SlotsOf(op), times.wave_free - wave.now);
  Log(wave, wave.now, is_free ? 0 : length);
}

void ComputeUnit::StartEvents(Wave& wave, const MemoryTimes& times) {
  const Instruction& instruction = *wave.instruction;
  const Events events = EventsInMode(*instruction.op, instruction.mode);
  if (events.empty()) return;
  wave.state->queues.BeginInstruction();
  for (const Event event : events) {
    Cycle done = kSourceEvents.Has(event) ? times.sent : times.done;
    if (event == Event::kFlatLds) done = wave.now + timing_.lds_latency;
    // Mostly near its usual time, and now and then far later.
    if (std::optional<Random>& delays = wave.state->delays)
      done += static_cast<Cycle>(delays->Below(uint64_t{2} << delays->Below(12)));
    done = wave.state->queues.Start(wave.at, event, done);
    for (Listener* listener : operation_listeners_)
      listener->OnOperation(wave.launch.id, queue_model_[event].counter, wave.now, done);
  }
}

bool ComputeUnit::Advance(Wave& wave, Cycle issued) {
  const Instruction& instruction = *wave.instruction;
  const uint32_t next = wave.state->path->Next();
  const bool leaves_file = instruction.op->IsCall() && next == wave.at + 1 && instruction.target != next;
  Delayed delayed = {wave.now};
  if (leaves_file || instruction.transfer == Transfer::kEnd) {
    wave.state->queues.Wait(Waits::Zero(leaves_file ? kCallCounters : kMemoryCounters), delayed);
  } else if (instruction.op->flow != Flow::kNext) {
    const uint32_t following = program_.Following(wave.at);
    const bool falls_through = next != kNowhere && following != kNowhere &&
                               program_.instructions[next].address == program_.instructions[following].address;
    const bool taken = !falls_through || instruction.op->flow != Flow::kConditionalBranch;
    if (taken) wave.state->queues.Finish(kTranslationEvents, delayed);
    delayed.AtLeast(issued + (taken ? timing_.branch_taken : timing_.branch_not_taken), Cause::kBranch);
  }
  Stall(wave, delayed);
  if (next == kNowhere) {
    End(wave);
    return false;
  }
  MoveTo(next, wave);
  return true;
}

// A named or a cluster's barrier is timed as the workgroup's. A signal that was never waited for is used up first.
void ComputeUnit::Arrive(Wave& wave) {
  Workgroup& workgroup = workgroups_[wave.launch.workgroup];
  workgroup.barriers.Pass(wave.member, kWorkgroupBarrier);
  if (workgroup.barriers.Signal(wave.member, kWorkgroupBarrier)) OpenBarrier(workgroup, wave.now);
}

void ComputeUnit::OpenBarrier(Workgroup& workgroup, Cycle now) {
  workgroup.barrier_opened = now + timing_.barrier_release;
  for (Wave* wave : std::exchange(workgroup.parked, {})) {
    Stall(*wave, {workgroup.barrier_opened, Cause::kBarrier});
    turns_.push(TurnOf(*wave));
  }
}

void ComputeUnit::End(Wave& wave) {
  Workgroup& workgroup = workgroups_[wave.launch.workgroup];
  if (workgroup.barriers.End(wave.member)) OpenBarrier(workgroup, wave.now);
  wave.state = nullptr;
  outcome_.wave_cycles += wave.now - wave.launch.start;
  outcome_.cycles = std::max(outcome_.cycles, wave.now);
  workgroup.ended = std::max(workgroup.ended, wave.now);
  if (launch_.queue.empty()) {
    --resident_[static_cast<size_t>(wave.launch.simd)];
    return Admit(wave.now);
  }
  if (workgroup.barriers.live() > 0) return;
  outcome_.workgroup_ends.push_back(workgroup.ended);
  if (dispatched_ < launch_.queue.size()) StartWorkgroup(wave.launch.workgroup, workgroup.ended);
}

void ComputeUnit::Stall(Wave& wave, const Delayed& delayed) {
  if (delayed.until <= wave.now) return;
  for (Listener* listener : time_listeners_) listener->OnStall(wave.launch.id, wave.at, wave.now, delayed);
  wave.now = delayed.until;
}

void ComputeUnit::Log(Wave& wave, Cycle cycle, Cycle length) {
  for (Listener* listener : time_listeners_) listener->OnIssue(wave.launch.id, wave.at, cycle, length);
  wave.now += length;
  ++outcome_.instructions;
}

}  // namespace wavecnt::inline sim
