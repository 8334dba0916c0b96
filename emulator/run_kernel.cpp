#include "emulator/run_kernel.h"

#include <algorithm>
#include <set>

#include "emulator/pass.h"

namespace wavecnt::inline emulator {
namespace {

std::vector<Corruption> FindCorruptions(const LaunchSetup& setup, const GlobalMemory::Contents& plain) {
  std::vector<Corruption> corruptions;
  for (size_t buffer = 0; buffer < setup.launch.buffers.size(); ++buffer) {
    const uint64_t address = setup.buffer_addresses[buffer];
    const auto region = static_cast<size_t>(setup.memory.RegionAt(address) - setup.memory.regions().data());
    const uint8_t* expected = plain.regions[region].data() + GlobalMemory::OffsetOf(address);
    const std::span<const uint8_t> bytes = setup.launch.buffers[buffer].bytes;
    Corruption corruption = {buffer};
    for (size_t byte = 0; byte < bytes.size(); ++byte) {
      if (bytes[byte] != expected[byte] && corruption.bytes++ == 0) corruption.first_byte = byte;
    }
    if (corruption.bytes > 0) corruptions.push_back(corruption);
  }
  return corruptions;
}

// Which wave must lead for a race to bite, and whether a write must come early or late, depends on the race. So where
// there is a fault, each is tried until one does harm.
std::vector<Schedule> SchedulesToTry(const RunRequest& request, bool has_faults) {
  if (request.timing == RunTiming::kSeeded) return {{.timing = RunTiming::kSeeded, .seed = request.seed}};
  std::vector<Schedule> schedules = {{RunTiming::kWorst, false, false}, {RunTiming::kWorst, true, true}};
  if (has_faults)
    schedules.insert(schedules.end(), {{RunTiming::kWorst, false, true}, {RunTiming::kWorst, true, false}});
  return schedules;
}

// Sees whether the reads that a write may overtake are used. Memory is left as it was.
void ReplayOvertakenReads(LaunchSetup& setup, const GlobalMemory::Contents& start, PassRequest request, Rule rule,
                          PassResult& plain) {
  const GlobalMemory::Contents end = setup.memory.Save();
  setup.memory.Restore(start);
  if (rule == Rule::kLdsRace) request.replayed = &plain.overtaken;
  if (rule == Rule::kGlobalRace) request.replayed_global = &plain.overtaken_global;
  request.rules = {rule};
  request.on_progress = {};
  plain.faults.Add(RunPass(setup, start, request).faults);
  setup.memory.Restore(end);
}

// A counter hands out its slots in the order of the waves, so each may get just those that it reads later. The first
// workgroup is therefore run once more, with the last wave leading.
void TryOtherSlots(LaunchSetup& setup, const GlobalMemory::Contents& start, const Function& kernel, PassRequest request,
                   PassResult& plain) {
  const auto takes_slot = [](const Operation& op) {
    return op.Has(Trait::kAtomic) && (op.IsLds() || op.Has(Trait::kGenericFlat)) &&
           !op.Find(Role::kDestination).empty();
  };
  const auto may_take_slot = [&](const Function& function) {
    return (function.entry() == kernel.entry() || function.callable) &&
           setup.program.HasOperation(function, takes_slot);
  };
  if (!request.rules.Has(Rule::kLdsRace) || !plain.is_finished || plain.workgroups == 0 || setup.waves() < 2 ||
      std::ranges::none_of(setup.program.functions, may_take_slot) ||
      std::ranges::count(plain.faults.InOrder(), Rule::kLdsRace, &RunFault::rule) > 0)
    return;
  PassResult other;
  other.overtaken[0] = {};
  request.schedule.favours_last_wave = true;
  const GlobalMemory::Contents end = setup.memory.Save();
  for (int pass = 0; pass < 2 && !other.overtaken.empty(); ++pass) {
    const OvertakenByWorkgroup replayed = std::move(other.overtaken);
    setup.memory.Restore(start);
    other = RunPass(setup, start,
                    {request.schedule, {Rule::kLdsRace}, request.max_instructions, request.threads, &replayed});
    if (other.is_finished) plain.faults.Add(other.faults);
  }
  setup.memory.Restore(end);
}

// In the order of the grid, a workgroup seldom has to wait: a look-back finds every sum ready, and a producer ends
// before its consumer starts. So the first few are run once more, side by side.
void TryInterleaving(LaunchSetup& setup, const GlobalMemory::Contents& start, PassRequest request, PassResult& plain) {
  const auto is_of_hand_off = [](const RunFault& fault) {
    return kHandOffRules.Has(fault.rule) && fault.evidence == Evidence::kEstablished;
  };
  SignalReads reads(setup.program);
  if (!request.rules.HasAny(kHandOffRules) || !plain.is_finished || plain.workgroups < 2 ||
      std::ranges::any_of(plain.faults.InOrder(), is_of_hand_off) ||
      FindPolls(setup.program, setup.kernel(), reads).empty())
    return;
  const GlobalMemory::Contents end = setup.memory.Save();
  setup.memory.Restore(start);
  request.schedule.interleaves = true;
  request.rules = request.rules & kHandOffRules;
  request.on_progress = {};
  PassResult other = RunPass(setup, start, request);
  if (!other.overtaken_global.empty()) ReplayOvertakenReads(setup, start, request, Rule::kGlobalRace, other);
  plain.faults.Add(other.faults, kHandOffRules);
  setup.memory.Restore(end);
}

// A read that races with a write finds LDS unset if it happens to come first. The barrier cures both.
void DropUnsetReadsThatRace(const Program& program, std::vector<RunFault>& faults) {
  std::set<uint32_t> overtaken;
  for (const RunFault& fault : faults) {
    const bool is_race = fault.rule == Rule::kLdsRace && fault.producer != kNowhere;
    if (is_race && !program.annotation(fault.instruction).ignored.rules.Has(fault.rule))
      overtaken.insert(fault.producer);
  }
  std::erase_if(faults, [&](const RunFault& fault) {
    return fault.rule == Rule::kUnsetLds && overtaken.contains(fault.instruction);
  });
}

// A value that has gone wrong can keep a loop going, so such a pass is given little more than the plain one took.
void RunOtherSchedules(LaunchSetup& setup, const GlobalMemory::Contents& start, const RunRequest& request,
                       const PassResult& plain, RunOutcome& outcome) {
  constexpr uint64_t kLeastLimit = 1 << 22;
  const GlobalMemory::Contents end = setup.memory.Save();
  const uint64_t limit = std::min(request.max_instructions, std::max(kLeastLimit, 8 * plain.longest_workgroup));
  const bool may_be_stale = !request.rules.Has(Rule::kGlobalRace) ||
                            std::ranges::count(outcome.faults, Rule::kGlobalRace, &RunFault::rule) > 0;
  for (const Schedule& schedule : SchedulesToTry(request, !outcome.faults.empty() || request.rules != kAllRules)) {
    setup.memory.Restore(start);
    const PassResult pass = RunPass(
        setup, start, {schedule, {}, limit, request.threads, nullptr, request.on_progress, nullptr, may_be_stale});
    outcome.corruptions = FindCorruptions(setup, end);
    if (!pass.is_finished && plain.is_finished) {
      outcome.is_finished = false;
      for (RunFault fault : pass.faults.InOrder()) {
        fault.message = "under this schedule, " + fault.message;
        outcome.faults.push_back(std::move(fault));
      }
      std::ranges::stable_sort(outcome.faults, {}, &RunFault::instruction);
    }
    if (!outcome.corruptions.empty() || !pass.is_finished) return;
  }
}

}  // namespace

RunOutcome RunKernel(const Program& program, const Function& kernel, const RunRequest& request) {
  LoadedProgram loaded(program);
  return RunKernel(loaded, kernel, request);
}

RunOutcome RunKernel(LoadedProgram& loaded, const Function& kernel, const RunRequest& request) {
  const Program& program = loaded.program();
  LaunchSetup setup(loaded, kernel, request.launch);
  const GlobalMemory::Contents start = setup.memory.Save();
  const PassRequest checked = {{},      request.rules,      request.max_instructions, request.threads,
                               nullptr, request.on_progress};
  PassResult plain = RunPass(setup, start, checked);
  if (!plain.overtaken.empty()) ReplayOvertakenReads(setup, start, checked, Rule::kLdsRace, plain);
  if (!plain.overtaken_global.empty()) ReplayOvertakenReads(setup, start, checked, Rule::kGlobalRace, plain);
  TryOtherSlots(setup, start, kernel, checked, plain);
  TryInterleaving(setup, start, checked, plain);
  RunOutcome outcome = {.faults = plain.faults.InOrder(),
                        .is_finished = plain.is_finished,
                        .workgroups = plain.workgroups,
                        .instructions = plain.instructions,
                        .inexact = plain.inexact - EnumSet<Inexactness>{Inexactness::kNone},
                        .corruptions = {},
                        .made_up_pages = {}};
  DropUnsetReadsThatRace(program, outcome.faults);
  if (request.timing != RunTiming::kPlain) RunOtherSchedules(setup, start, request, plain, outcome);
  outcome.made_up_pages = setup.memory.WrittenPages();
  return outcome;
}

std::vector<std::vector<std::string>> FindUnrunnable(const Program& program) {
  const CodeImage image(program, LaunchSetup::kCodeAddress);
  const QueueModel queues(program.target, true);
  DecodedCode code(program, image, queues);
  std::vector<const RunStep*> steps(program.forms.size());
  std::vector<std::vector<std::string>> unrunnable;
  for (const Function& function : program.functions) {
    std::set<std::string> names;
    for (const Block& block : function.blocks) {
      for (uint32_t at = block.begin; at < block.end; ++at) {
        const RunStep*& step = steps[program.op(at).form];
        if (step == nullptr) step = &code.At(at);
        if (step->kind == StepKind::kUnknown) names.insert(step->name.empty() ? "(no instruction)" : step->name);
      }
    }
    unrunnable.emplace_back(names.begin(), names.end());
  }
  return unrunnable;
}

}  // namespace wavecnt::inline emulator
