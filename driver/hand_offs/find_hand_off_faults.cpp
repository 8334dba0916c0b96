#include "driver/hand_offs/find_hand_off_faults.h"

#include <algorithm>

#include "analysis/call_trees.h"
#include "driver/hand_offs/hand_off_trials.h"
#include "driver/hand_offs/shape_faults.h"
#include "driver/run/fault_findings.h"
#include "driver/trials/trial_limits.h"

namespace wavecnt::inline driver {
namespace {

constexpr Rules kFenceGuesses = {Rule::kReleaseWait, Rule::kWritebackWait, Rule::kInvalidateWait};

struct KernelHandOffs {
  std::vector<Finding> findings;
  bool is_sound = false;        // A run has seen each of its signals at work, and no link was missing.
  bool has_handed_all = false;  // ... and has seen the data of each write handed on, if the kernel reads there.
  std::set<uint32_t> handed;

  bool empty() const { return findings.empty() && !is_sound; }
};

// A large kernel with no flag is a product of matrices or the like, whose waves write apart.
bool IsOrdinary(const Program& program, const Function& code) {
  return CodeWeight(program, code).work <= TrialLimits::kOrdinaryKernel;
}

bool IsWorthRunning(const TrialKernel& kernel, const HandOffShape& shape) {
  if ((shape.signalled & shape.written) != 0 && (shape.exchanged != 0 || !shape.polls.empty())) return true;
  const Program& program = kernel.program();
  const Visibility visibility(program.target, ResidenceOf(program, kernel.function()));
  const bool is_ordinary = IsOrdinary(program, kernel.code());
  return std::ranges::any_of(kernel.steering().accesses, [&](const auto& entry) {
    const auto& [at, access] = entry;
    const Operation& op = program.op(at);
    if (op.Has(Trait::kAtomic) && visibility.NeedsWriteback(visibility.between_workgroups(), op)) return true;
    const bool is_exchanged =
        (access.pointers & shape.exchanged) != 0 && !access.by_data && !shape.only_updates_in_place;
    return is_ordinary && WritesGlobalMemory(op) && (is_exchanged || IsCommonStore(op, access, kernel.steering()));
  });
}

Finding FindingOfTrial(const TrialKernel& kernel, uint32_t function, const RunFault& fault,
                       const MadeUpLaunch& launch) {
  Finding finding = FindingOfFault(kernel.program(), function, fault, launch.grid);
  finding.shown_by = kernel.Describe(launch);
  finding.shown_by->workgroup = fault.workgroup;
  const auto is_placed_by_guess = [&](uint32_t at) {
    const auto access = kernel.steering().accesses.find(at);
    return access == kernel.steering().accesses.end() || access->second.by_data ||
           std::ranges::any_of(launch.scalars, [&](const auto& scalar) {
             return (kernel.steering().roles[scalar.first].scalars & access->second.scalars) != 0;
           });
  };
  // What a workgroup does among its own waves, it does in a grid of any size.
  MadeUpLaunch needed = launch;
  if (!fault.links.crosses_workgroups && fault.workgroup == GridPoint{} && !kernel.is_grid_stated())
    needed.grid = {1, 1, 1};
  if (kernel.IsSteeredByGuess(needed) || is_placed_by_guess(fault.instruction) || is_placed_by_guess(fault.producer))
    finding.evidence = Evidence::kConditional;
  return finding;
}

void AddUnshown(const Program& program, uint32_t index, const std::vector<RunFault>& faults, KernelHandOffs& checked) {
  for (const RunFault& fault : faults) checked.findings.push_back(FindingOfFault(program, index, fault, {1, 1, 1}));
}

KernelHandOffs CheckKernelsHandOffs(TrialBench& bench, uint32_t index, SignalReads& reads) {
  const Program& program = bench.program();
  const TrialKernel& kernel = bench.KernelOf(index);
  KernelHandOffs checked;
  const HandOffShape shape(program, kernel.code(), kernel.steering(), reads);
  HandOffVerdict verdict;
  try {
    if (IsWorthRunning(kernel, shape))
      bench.copies().Lend([&](LoadedProgram& loaded) { verdict = TryHandOffs(loaded, kernel, shape); });
  } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): its shape is then all that there is to go by.
  }
  for (const RunFault& fault : verdict.faults)
    checked.findings.push_back(FindingOfTrial(kernel, index, fault, verdict.launch));
  if (verdict.faults.empty())
    AddUnshown(program, index,
               FindShapeFaults({program, kernel.function(), kernel.steering(), shape, reads}, verdict.decided),
               checked);
  checked.is_sound =
      checked.findings.empty() && !verdict.handed.empty() &&
      std::ranges::all_of(shape.signals, [&](uint32_t signal) { return verdict.decided.contains(signal); });
  checked.has_handed_all = std::ranges::all_of(shape.data_writes, [&](uint32_t write) {
    return verdict.handed.contains(write) || (kernel.steering().accesses.at(write).pointers & shape.exchanged) == 0;
  });
  checked.handed = std::move(verdict.handed);
  return checked;
}

KernelHandOffs CheckHandOffs(TrialBench& bench, uint32_t index) {
  const Program& program = bench.program();
  const Function& function = program.functions[index];
  if (function.callable) return {};
  SignalReads reads(program);
  if (!function.descriptor) {
    KernelHandOffs checked;
    AddUnshown(program, index, FindStalePollsInFragment(program, function, reads), checked);
    return checked;
  }
  const Function& code = bench.CodeOf(index);
  const bool may_race = program.HasOperation(code, WritesGlobalMemory) && IsOrdinary(program, code);
  if (!may_race && !MaySignal(program, code, reads)) return {};
  return bench.UnlessFruitless(TrialKind::kHandOffs, index, [&] { return CheckKernelsHandOffs(bench, index, reads); });
}

// Whether the guess is about a wait that the finding's cure adds.
bool HasSameCure(const Finding& guess, const Finding& finding) {
  const auto adds_it = [&](const Edit& edit) {
    return edit.As<AddWait>() != nullptr && edit.instruction == guess.instruction;
  };
  const bool is_after_invalidate = guess.rule == Rule::kInvalidateWait && !finding.edits.empty() &&
                                   finding.edits.back().instruction == guess.producer + 1;
  return kFenceGuesses.Has(guess.rule) && (is_after_invalidate || std::ranges::any_of(finding.edits, adds_it) ||
                                           std::ranges::any_of(finding.fences, adds_it));
}

// A store that no wave of the run has read may be for another kernel, and a write-back of the system's scope for the
// host.
bool IsRefuted(const Program& program, const Finding& guess, const KernelHandOffs& checked) {
  if (!kFenceGuesses.Has(guess.rule)) return false;
  if (guess.rule == Rule::kReleaseWait) return checked.handed.contains(guess.producer);
  return guess.severity == Severity::kWarning ||
         (checked.has_handed_all && program.op(guess.producer).scope == Scope::kDevice);
}

}  // namespace

void FindHandOffFaults(const std::vector<uint32_t>& functions, const Selection& rules, TrialBench& bench,
                       Workers& workers, std::vector<Finding>& findings) {
  if (!rules.HasAny(kHandOffRules)) return;
  const Program& program = bench.program();
  std::vector<KernelHandOffs> checked(functions.size());
  workers.ForEach(functions.size(), [&](size_t index) { checked[index] = CheckHandOffs(bench, functions[index]); });
  std::set<std::pair<Rule, uint32_t>> listed;
  for (size_t index = 0; index < functions.size(); ++index) {
    if (checked[index].is_sound && rules.Has(Rule::kGlobalRace)) {
      std::erase_if(findings, [&](const Finding& guess) {
        return guess.function == functions[index] && IsRefuted(program, guess, checked[index]);
      });
    }
    for (Finding& finding : checked[index].findings) {
      if (!rules.Has(finding.rule) || program.annotation(finding.instruction).ignored.rules.Has(finding.rule) ||
          !listed.emplace(finding.rule, finding.instruction).second)
        continue;
      // No repair could order the two, so a doubt that only a made-up launch raises does not fail one.
      const bool has_cure = !finding.edits.empty() || !finding.fences.empty();
      if (rules.grading == Grading::kToRepair && finding.evidence != Evidence::kEstablished && !has_cure) continue;
      const bool is_error = finding.evidence == Evidence::kEstablished || rules.grading == Grading::kStrict;
      finding.severity = is_error ? Severity::kError : Severity::kWarning;
      // A run takes the place of a guess. The shape is a guess itself, and adds nothing to one.
      const auto has_same_cure = [&](const Finding& guess) { return HasSameCure(guess, finding); };
      if (finding.shown_by) {
        std::erase_if(findings,
                      [&](const Finding& guess) { return guess.severity <= finding.severity && has_same_cure(guess); });
      }
      if (!finding.fences.empty() || std::ranges::none_of(findings, has_same_cure))
        findings.push_back(std::move(finding));
    }
  }
  std::ranges::stable_sort(findings, {}, &Finding::instruction);
}

std::vector<RunFault> FindUnservedPolls(const Program& program, const Function& kernel) {
  SignalReads reads(program);
  if (!kernel.descriptor || FindPolls(program, kernel, reads).empty()) return {};
  const std::optional<Function> with_callees = WithCallees(program, kernel);
  const TrialKernel subject(program, kernel, with_callees ? *with_callees : kernel);
  const HandOffShape shape(program, subject.code(), subject.steering(), reads);
  std::vector<RunFault> faults = FindShapeFaults({program, kernel, subject.steering(), shape, reads}, {});
  std::erase_if(faults, [](const RunFault& fault) { return fault.evidence != Evidence::kEstablished; });
  return faults;
}

}  // namespace wavecnt::inline driver
