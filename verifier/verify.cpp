#include "verifier/verify.h"

#include <algorithm>
#include <set>
#include <tuple>
#include <utility>

#include "analysis/feasible_paths.h"
#include "analysis/occupancy.h"
#include "verifier/counters/conflicts.h"
#include "verifier/counters/counter_check.h"
#include "verifier/fix/apply.h"
#include "verifier/fix/placement.h"
#include "verifier/hazards/hazard_checks.h"
#include "verifier/hazards/openings.h"
#include "verifier/perf/wait_tuning.h"
#include "verifier/races/race_check.h"

namespace wavecnt::inline verifier {
namespace {

// Whether each of the checks is to run, or has found something.
struct FaultChecks {
  bool counters = true;
  bool hazards = true;
  bool errata = true;
};

FaultChecks CheckFaults(const Check& check, const HazardTable& table, Findings& findings, FaultChecks wanted = {}) {
  size_t seen = findings.size();
  const auto has_grown = [&] { return std::exchange(seen, findings.size()) < findings.size(); };
  if (wanted.counters) CheckCounters(check, findings);
  wanted.counters = has_grown();
  if (wanted.hazards && check.rules.HasAny({Rule::kMissingNop, Rule::kMissingWaitAlu}))
    CheckHazards(check, table, findings);
  wanted.hazards = has_grown();
  if (wanted.errata && check.rules.HasAny({Rule::kErratum})) CheckErrata(check, findings);
  wanted.errata = has_grown();
  return wanted;
}

void Grade(const Selection& selection, Finding& finding) {
  // A repair pads what is in doubt, but a race that rests on a guess is no surer for being left.
  const bool is_left_in_doubt =
      selection.grading == Grading::kToRepair && finding.edits.empty() && finding.hazard.empty();
  if (finding.evidence == Evidence::kEstablished ||
      (selection.Promotes(finding.evidence, finding.hazard) && !is_left_in_doubt))
    return;
  finding.severity = Severity::kWarning;
  finding.is_only_counted = finding.evidence == Evidence::kDisputed;
}

void AddMasked(const Check& check, const HazardTable& table, Masked masked, Findings& findings) {
  const auto key = [&](const Finding& f) {
    return std::tuple(f.instruction, f.rule, f.evidence, masked == Masked::kAll ? f.producer : 0);
  };
  std::set<std::tuple<uint32_t, Rule, Evidence, uint32_t>> listed;
  for (const Finding& finding : findings) listed.insert(key(finding));
  Findings uncured;
  CheckFaults({check.program, check.function, check.rules, [](const Finding& /*finding*/) { return false; },
               masked == Masked::kAll, check.is_lds_settled, check.openings},
              table, uncured);
  for (Finding& finding : uncured) {
    finding.is_masked = true;
    if (finding.rule != Rule::kUnchecked && listed.insert(key(finding)).second) findings.push_back(std::move(finding));
  }
}

// `findings` starts empty.
void CheckFunction(const Check& check, const HazardTable& table, const KernelIndex& kernels, Masked masked,
                   Findings& findings) {
  const Openings openings(check.program, check.function, table);
  Check whole = check;
  whole.openings = &openings;
  const FaultChecks failed = CheckFaults(whole, table, findings);
  // What is clean on every path is clean on those that can run, so most functions never pay for telling them apart.
  const std::optional<Function> feasible =
      findings.empty() ? std::nullopt : FeasiblePaths(check.program, check.function);
  const Check runnable = {.program = check.program,
                          .function = feasible ? *feasible : check.function,
                          .rules = check.rules,
                          .is_lds_settled = check.is_lds_settled,
                          .openings = &openings};
  if (feasible) {
    findings.clear();
    CheckFaults(runnable, table, findings, failed);
  }
  if (masked != Masked::kNone && !findings.empty()) AddMasked(runnable, table, masked, findings);
  // Code that cannot be followed may enter anywhere and need anything.
  if (check.function.gaps.empty()) CheckTuning(check, table, kernels, findings);
  for (const std::vector<Gap>* gaps : {&check.function.gaps, &check.function.unreached_labels}) {
    for (const Gap& gap : *gaps) {
      if (check.Wants(Rule::kUnchecked, gap.instruction))
        findings.push_back({.severity = Severity::kNote, .instruction = gap.instruction, .message = gap.reason});
    }
  }
}

Counter TunedCounter(const Finding& finding) {
  for (const Edit& edit : finding.edits) {
    if (const auto* threshold = edit.As<SetThreshold>()) return threshold->counter;
  }
  return {};
}

void AddRaces(const Check& check, RaceVerdict races, Findings& findings) {
  std::erase_if(findings, [&](const Finding& finding) {
    return races.racing.contains(finding.producer) &&
           IsGuessAboutLds(finding.rule, check.program.op(finding.instruction));
  });
  std::ranges::move(races.findings, std::back_inserter(findings));
}

// What one caller of a subroutine can spare, another may need.
void DropEditsOfSharedCode(const Program& program, Findings& findings) {
  if (std::ranges::none_of(findings, &Finding::Loosens)) return;
  std::vector<uint32_t> users(program.instructions.size());
  for (const Function& function : program.functions) {
    for (const Block& block : function.blocks) {
      for (uint32_t at = block.begin; at < block.end; ++at) ++users[at];
    }
  }
  std::erase_if(findings, [&](const Finding& finding) {
    return finding.Loosens() &&
           std::ranges::any_of(finding.edits, [&](const Edit& edit) { return users[edit.instruction] > 1; });
  });
}

}  // namespace

std::vector<Finding> Verify(const Program& program, const std::vector<uint32_t>& functions, const Selection& rules) {
  Workers alone(1);
  return Verify(program, functions, rules, alone);
}

std::vector<Finding> Verify(const Program& program, const std::vector<uint32_t>& functions, const Selection& rules,
                            Workers& workers, Masked masked, LdsCoverage* coverage) {
  const HazardTable table(program);
  std::optional<WavesPerSimd> waves;
  if (program.target.Has(Capability::kDelayAlu) && rules.HasAny({Rule::kMissingDelayAlu, Rule::kRedundantDelayAlu}))
    waves.emplace(program);
  std::vector<Findings> found(functions.size());
  std::vector<LdsCoverage> covered(functions.size());
  const KernelIndex kernels(program);
  workers.ForEach(functions.size(), [&](size_t index) {
    Check check = {program, program.functions[functions[index]], rules};
    RaceVerdict races = CheckRaces(check, kernels);
    check.is_lds_settled = races.is_settled;
    covered[index] = races.coverage;
    CheckFunction(check, table, kernels, masked, found[index]);
    std::erase_if(races.findings, [&](const Finding& race) { return race.is_masked && masked == Masked::kNone; });
    AddRaces(check, std::move(races), found[index]);
    if (waves) CheckDelays(check, waves->Of(check.function) == 1, found[index]);
    for (Finding& finding : found[index]) {
      finding.function = functions[index];
      Grade(rules, finding);
    }
  });
  for (size_t index = 0; coverage != nullptr && index < covered.size(); ++index) *coverage += covered[index];
  Findings findings;
  for (Findings& some : found) std::ranges::move(some, std::back_inserter(findings));
  DropEditsOfSharedCode(program, findings);
  // A wait has a finding for each counter that can be tuned.
  const auto key = [](const Finding& f) {
    return std::tuple(f.instruction, f.rule, f.hazard, TunedCounter(f), f.is_masked,
                      f.is_masked || f.rule == Rule::kLdsRace ? f.producer : 0);
  };
  std::ranges::stable_sort(findings, {}, key);
  Findings distinct;
  for (Finding& finding : findings) {
    if (distinct.empty() || key(distinct.back()) != key(finding)) {
      distinct.push_back(std::move(finding));
    } else {
      // The same fault, reached through another caller or another function, may need more.
      for (const Edit& edit : finding.edits) {
        if (std::ranges::count(distinct.back().edits, edit) == 0) distinct.back().edits.push_back(edit);
      }
      distinct.back().severity = std::max(distinct.back().severity, finding.severity);
    }
  }
  return distinct;
}

}  // namespace wavecnt::inline verifier
