#include "driver/trials/trials.h"

#include <fmt/format.h>

#include <algorithm>

#include "driver/run/fault_findings.h"
#include "driver/trials/launch_variants.h"
#include "driver/trials/lds_phases.h"
#include "driver/trials/likely_shapes.h"
#include "driver/trials/trial_limits.h"
#include "kernel/metadata.h"
#include "kernel/wording.h"
#include "verifier/races/assumptions.h"
#include "verifier/races/subject.h"
#include "verifier/validity/validity_checks.h"

namespace wavecnt::inline driver {
namespace {

struct TriedKernel {
  std::vector<Finding> findings;
  std::optional<WorkgroupShape> other_shape;  // It is meant for this, and not for the one that the lanes have run.

  bool empty() const { return findings.empty() && !other_shape; }
};

ChosenShape SearchedShape(const Program& program, const Function& kernel) {
  return ChooseShape(program, kernel, MetadataOf(program, kernel), {program.link->launch.For(kernel.name).shape});
}

bool IsWorthTrying(const Program& program, const Function& kernel, const Function& code, const RaceVerdict& races) {
  const bool synchronises = races.coverage.accesses > 0 || program.HasOperation(code, IsBarrier);
  const LdsLeads& leads = races.leads;
  const bool is_overrun = !leads.out_of_bounds.empty() && code.descriptor->lds_bytes > 0;
  // The search has a race to show, and nothing speaks against its launch.
  const bool has_error = std::ranges::count(races.findings, Evidence::kEstablished, &Finding::evidence) > 0;
  if (has_error && SearchedShape(program, kernel).source == ShapeSource::kStated && !is_overrun &&
      leads.uneven_barriers.empty())
    return false;
  if (CodeWeight(program, code).work <= TrialLimits::kOrdinaryKernel)
    return synchronises || MayShuffleBeyondWave(program, kernel) || MayUseUnsetRegister(program, kernel);
  if (!synchronises) return false;
  const bool has_guessed =
      std::ranges::any_of(races.coverage.assumptions, [](const LdsCoverage::Assumption& assumption) {
        return assumption.kind == assumed::kShape.name || assumption.kind == assumed::kAddress.name;
      });
  return is_overrun || (!leads.unset.empty() && races.findings.empty()) || !leads.uneven_barriers.empty() ||
         has_guessed;
}

// One cause gets one finding: what a skipped barrier, an unset register or a stray access leads to is left out.
void DropConsequences(const Selection& rules, std::vector<TrialFault>& faults) {
  const auto has = [&](Rule rule) {
    return rules.Has(rule) &&
           std::ranges::any_of(faults, [&](const TrialFault& fault) { return fault.fault.rule == rule; });
  };
  const bool is_divergent = has(Rule::kBarrierDivergence);
  const bool is_unset = has(Rule::kUnsetRegister);
  const bool overruns = has(Rule::kLdsBounds);
  std::set<Rule> listed;
  std::erase_if(faults, [&](const TrialFault& fault) {
    const Rule rule = fault.fault.rule;
    if (rule == Rule::kLdsRace) return is_divergent || is_unset;
    return (rule == Rule::kUnsetLds && overruns) || !listed.insert(rule).second;
  });
}

std::vector<Finding> FindingsOfVerdict(const TrialKernel& kernel, uint32_t function, const TrialVerdict& verdict) {
  std::vector<Finding> findings;
  for (const TrialFault& fault : verdict.faults) {
    const MadeUpLaunch& launch = verdict.trial->launch;
    Finding& finding = findings.emplace_back(FindingOfFault(kernel.program(), function, fault.fault, launch.grid));
    finding.shown_by = kernel.Describe(launch);
    finding.shown_by->workgroup = fault.fault.workgroup;
    const bool may_lack_lds = fault.fault.rule == Rule::kLdsBounds && kernel.dynamic_lds() != DynamicLds::kSettled &&
                              !kernel.is_grid_stated();
    if (may_lack_lds && !launch.has_all_lds) {
      std::string& made_up = finding.shown_by->made_up;
      made_up = fmt::format("no dynamic LDS{}{}", made_up.empty() ? "" : ", ", made_up);
    }
    // Code that is only a sketch may store any register, so that is an error only on the user's own launch.
    const bool needs_launch = fault.fault.rule == Rule::kUnsetRegister && !kernel.is_grid_stated();
    if (may_lack_lds || needs_launch || kernel.IsSteeredByGuess(launch)) finding.evidence = Evidence::kConditional;
  }
  return findings;
}

// Whether the kernel goes wrong in the shape that the search for races has guessed, and has no race in one that fits.
bool RefutesSearchedShape(const TrialKernel& kernel, TrialRunner& runner, const TrialVerdict& verdict) {
  const auto is_race = [](const TrialFault& fault) { return fault.fault.rule == Rule::kLdsRace; };
  if (kernel.is_shape_stated() || !verdict.trial->fits() || std::ranges::any_of(verdict.faults, is_race)) return false;
  MadeUpLaunch searched = verdict.trial->launch;
  searched.shape = SearchedShape(kernel.program(), kernel.function()).shape;
  const LaunchTrial* trial = runner.Try(searched);
  return trial != nullptr && trial != verdict.trial && !trial->faults.empty();
}

// The launches that seek races pass over every other kind of fault.
bool IsWorthSeekingRaces(const TrialKernel& kernel, const RaceVerdict& races) {
  return !races.is_settled &&
         (!kernel.steering().updating_stores.empty() || !UsesLdsInPhases(kernel.program(), kernel.code()));
}

TriedKernel TryKernel(TrialBench& bench, uint32_t index, const RaceVerdict& races, const Selection& rules) {
  TriedKernel tried;
  const auto work = [&](LoadedProgram& loaded) {
    const TrialKernel& kernel = bench.KernelOf(index);
    TrialRunner runner(loaded, kernel);
    TrialVerdict verdict = FitLaunch(kernel, runner);
    if (verdict.trial == nullptr) return;
    if (!races.findings.empty() && RefutesSearchedShape(kernel, runner, verdict))
      tried.other_shape = verdict.trial->launch.shape;
    const bool is_open = !races.is_settled || races.leads.is_cut_down || !races.leads.maybe_unset.empty() ||
                         !races.leads.out_of_bounds.empty();
    if (verdict.faults.empty() && is_open)
      verdict = VaryLaunch(kernel, runner, *verdict.trial, IsWorthSeekingRaces(kernel, races));
    DropConsequences(rules, verdict.faults);
    tried.findings = FindingsOfVerdict(kernel, index, verdict);
  };
  try {
    bench.copies().Lend(work);
  } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): a trial proves nothing, so none is lost.
  }
  return tried;
}

TriedKernel TryIfWorthIt(ProgramAnalyses& analyses, uint32_t index, const Selection& rules, TrialBench& bench) {
  const Function& function = analyses.program().functions[index];
  if (function.callable || !function.descriptor) return {};
  const RaceVerdict& races = analyses.Of(index).Races(rules);
  if (!IsWorthTrying(analyses.program(), function, bench.CodeOf(index), races)) return {};
  return bench.UnlessFruitless(TrialKind::kLds, index, [&] { return TryKernel(bench, index, races, rules); });
}

// The races that were found under the kernel's limit are real, if it is ever launched so.
void AssumeShape(const Function& kernel, const WorkgroupShape& shape, LdsCoverage& coverage) {
  const std::string name = Demangled(kernel.name);
  std::erase_if(coverage.assumptions, [&](const LdsCoverage::Assumption& assumption) {
    return assumption.function == name && assumption.kind == assumed::kShape.name;
  });
  const auto own = std::ranges::find(coverage.assumptions, name, &LdsCoverage::Assumption::function);
  coverage.assumptions.insert(
      own, {name, std::string(assumed::kShape.name),
            fmt::format("its workgroups are taken to have {} threads, which suit its use of LDS", ThreadsOf(shape)),
            std::string(assumed::kShape.help)});
}

void GradeByEvidence(const Selection& rules, Finding& finding) {
  if (finding.evidence == Evidence::kConditional && rules.grading != Grading::kStrict)
    finding.severity = Severity::kWarning;
}

// Kernels that share a callee share its finding, so one that still has the race takes that over.
void DropRefutedRaces(ProgramAnalyses& analyses, const std::vector<uint32_t>& functions,
                      const std::vector<TriedKernel>& tried, const Selection& rules, std::vector<Finding>& findings,
                      LdsCoverage* coverage) {
  std::set<uint32_t> refuted;
  for (size_t index = 0; index < functions.size(); ++index) {
    const std::optional<WorkgroupShape>& shape = tried[index].other_shape;
    if (!shape) continue;
    refuted.insert(functions[index]);
    if (coverage != nullptr) AssumeShape(analyses.program().functions[functions[index]], *shape, *coverage);
  }
  std::set<std::pair<uint32_t, uint32_t>> dropped;
  std::erase_if(findings, [&](const Finding& race) {
    if (race.rule != Rule::kLdsRace || !refuted.contains(race.function)) return false;
    dropped.emplace(race.instruction, race.producer);
    return true;
  });
  std::vector<Finding> heirs;
  for (const uint32_t function : functions) {
    if (dropped.empty() || refuted.contains(function)) continue;
    for (const Finding& race : analyses.Of(function).Races(rules).findings) {
      if (race.rule == Rule::kLdsRace && !race.is_masked) heirs.emplace_back(race).function = function;
    }
  }
  std::ranges::stable_sort(heirs, {}, &Finding::evidence);
  for (Finding& race : heirs) {
    if (dropped.erase({race.instruction, race.producer}) == 0) continue;
    GradeByEvidence(rules, race);
    findings.push_back(std::move(race));
  }
}

}  // namespace

void TryLaunches(ProgramAnalyses& analyses, const std::vector<uint32_t>& functions, const Selection& rules,
                 TrialBench& bench, Workers& workers, std::vector<Finding>& findings, LdsCoverage* coverage) {
  const Program& program = analyses.program();
  if (!rules.HasAny(kTrialRules) || !bench.copies().can_run()) return;
  std::vector<TriedKernel> tried(functions.size());
  workers.ForEach(functions.size(),
                  [&](size_t index) { tried[index] = TryIfWorthIt(analyses, functions[index], rules, bench); });

  DropRefutedRaces(analyses, functions, tried, rules, findings, coverage);
  for (size_t index = 0; index < functions.size(); ++index) {
    std::vector<Finding> added;
    for (Finding& finding : tried[index].findings) {
      const auto repeats = [&](const Finding& other) {
        return other.rule == finding.rule &&
               (other.function == functions[index] || other.instruction == finding.instruction);
      };
      const bool is_ignored = program.annotation(finding.instruction).ignored.rules.Has(finding.rule);
      // A run settles what the code alone left in doubt.
      if (finding.rule == Rule::kUnsetRegister && finding.evidence == Evidence::kEstablished) {
        std::erase_if(findings, [&](const Finding& other) {
          return other.rule == finding.rule && other.instruction == finding.instruction;
        });
      }
      // No repair could set the register, so a doubt that only a made-up launch raises does not fail one.
      if (finding.rule == Rule::kUnsetRegister && finding.evidence != Evidence::kEstablished &&
          rules.grading == Grading::kToRepair)
        continue;
      if (!rules.Has(finding.rule) || is_ignored || std::ranges::any_of(findings, repeats)) continue;
      GradeByEvidence(rules, finding);
      added.push_back(std::move(finding));
    }
    std::ranges::move(added, std::back_inserter(findings));
  }
  std::ranges::stable_sort(findings, {}, &Finding::instruction);
}

}  // namespace wavecnt::inline driver
