#include "emulator/run_kernel.h"

#include <fmt/format.h>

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

// The passes that follow the plain one, for what its order hides. Each starts from the launch's memory, and leaves
// that as the plain pass did.
class FurtherPasses {
 public:
  FurtherPasses(LaunchSetup& setup, const GlobalMemory::Contents& start) : setup_(setup), start_(start) {}

  // Sees whether the reads that a write may overtake are used.
  void ReplayOvertakenReads(PassRequest request, Rule rule, PassResult& earlier) const {
    if (rule == Rule::kLdsRace) request.replayed = &earlier.overtaken;
    if (rule == Rule::kGlobalRace) request.replayed_global = &earlier.overtaken_global;
    request.rules = {rule};
    earlier.faults.Add(Run(std::move(request)).faults);
  }

  // A counter hands out its slots in the order of the waves, so each may get just those that it reads later. The first
  // workgroup is therefore run once more, with the last wave leading.
  void TryOtherSlots(PassRequest request, PassResult& plain) const {
    const bool may_hide_race = plain.is_finished && plain.workgroups > 0 && setup_.waves() > 1;
    if (!request.rules.Has(Rule::kLdsRace) || !may_hide_race || !MayTakeSlots() ||
        std::ranges::count(plain.faults.InOrder(), Rule::kLdsRace, &RunFault::rule) > 0)
      return;
    request.schedule.favours_last_wave = true;
    request.rules = {Rule::kLdsRace};
    OvertakenByWorkgroup replayed = {{0, {}}};
    request.replayed = &replayed;
    for (int pass = 0; pass < 2 && !replayed.empty(); ++pass) {
      PassResult other = Run(request);
      if (other.is_finished) plain.faults.Add(other.faults);
      replayed = std::move(other.overtaken);
    }
  }

  // In the order of the grid, a workgroup seldom has to wait: a look-back finds every sum ready, and a producer ends
  // before its consumer starts. So the first few are run once more, side by side.
  void TryInterleaving(PassRequest request, PassResult& plain) const {
    const auto is_of_hand_off = [](const RunFault& fault) {
      return kHandOffRules.Has(fault.rule) && fault.evidence == Evidence::kEstablished;
    };
    SignalReads reads(setup_.program);
    if (!request.rules.HasAny(kHandOffRules) || !plain.is_finished || plain.workgroups < 2 ||
        std::ranges::any_of(plain.faults.InOrder(), is_of_hand_off) ||
        FindPolls(setup_.program, setup_.kernel(), reads).empty())
      return;
    request.schedule.interleaves = true;
    request.rules = request.rules & kHandOffRules;
    PassResult other = Run(request);
    if (!other.overtaken_global.empty()) ReplayOvertakenReads(request, Rule::kGlobalRace, other);
    plain.faults.Add(other.faults, kHandOffRules);
  }

 private:
  PassResult Run(PassRequest request) const {
    const GlobalMemory::Contents end = setup_.memory.Save();
    setup_.memory.Restore(start_);
    request.on_progress = {};
    PassResult result = RunPass(setup_, start_, request);
    setup_.memory.Restore(end);
    return result;
  }

  bool MayTakeSlots() const {
    const auto takes_slot = [](const Operation& op) {
      const bool may_be_in_lds = op.IsLds() || op.Has(Trait::kGenericFlat);
      return op.Has(Trait::kAtomic) && may_be_in_lds && !op.Find(Role::kDestination).empty();
    };
    return std::ranges::any_of(setup_.program.functions, [&](const Function& function) {
      const bool may_run = function.entry() == setup_.kernel().entry() || function.callable;
      return may_run && setup_.program.HasOperation(function, takes_slot);
    });
  }

  LaunchSetup& setup_;
  const GlobalMemory::Contents& start_;
};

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
  const FurtherPasses further(setup, start);
  if (!plain.overtaken.empty()) further.ReplayOvertakenReads(checked, Rule::kLdsRace, plain);
  if (!plain.overtaken_global.empty()) further.ReplayOvertakenReads(checked, Rule::kGlobalRace, plain);
  further.TryOtherSlots(checked, plain);
  further.TryInterleaving(checked, plain);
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

std::string WorkgroupName(const GridPoint& grid, const GridPoint& place) {
  const size_t dimensions = grid[2] > 1 ? 3 : grid[1] > 1 ? 2 : 1;
  return fmt::format("workgroup {}", fmt::join(std::span(place).first(dimensions), ","));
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
