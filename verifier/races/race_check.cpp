#include "verifier/races/race_check.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/feasible_paths.h"
#include "kernel/wording.h"
#include "verifier/races/barrier_pairs.h"
#include "verifier/races/race_findings.h"

namespace wavecnt::inline verifier {
namespace {

// In steps of one wave. It allows for some dozens of runs through the whole kernel.
int64_t BudgetOf(const Function& function, const Dispatch& dispatch) {
  constexpr int64_t kMost = 4'000'000;
  constexpr size_t kMostWaves = 8;
  int64_t instructions = 0;
  for (const Block& block : function.blocks) instructions += block.end - block.begin;
  return std::min((32 * instructions + 16'000) * static_cast<int64_t>(std::min(dispatch.waves(), kMostWaves)), kMost);
}

// Where the shape is not stated, waves past the second can add only warnings, unless the search can be complete. If it
// cannot, `dispatch` is cut down to two.
Survey SurveyWhatPays(const RaceSubject& subject, LaneSlice& slice, Dispatch& dispatch) {
  if (dispatch.shape_source() != ShapeSource::kStated && dispatch.waves() > 2) {
    const Dispatch smaller = dispatch.Smaller();
    Survey survey = SurveyPaths(subject, smaller, slice, BudgetOf(subject.function(), smaller));
    if (!survey.is_complete()) {
      dispatch = smaller;
      return survey;
    }
  }
  return SurveyPaths(subject, dispatch, slice, BudgetOf(subject.function(), dispatch));
}

Findings StaticMismatches(const Check& check) {
  Findings findings;
  CheckBarrierPairs(check, findings);
  if (const std::optional<Function> feasible =
          findings.empty() ? std::nullopt : FeasiblePaths(check.program, check.function)) {
    findings.clear();
    CheckBarrierPairs({check.program, *feasible, check.rules}, findings);
  }
  return findings;
}

// Waves that hold copies of a tile store them with one instruction. That is taken to be meant, unless it is shown to
// race.
bool MayStoreCopies(const Program& program, AccessPair pair) {
  return pair.first == pair.second && !IsDirect(program.op(pair.first));
}

// Why a race may have been missed; empty if none has.
std::string GapOf(const Program& program, const Survey& survey, const Confirmation& shown) {
  if (!survey.shortfall.empty()) return survey.shortfall;
  if (survey.unknown_bytes != kNowhere)
    return fmt::format("the address at {} is not known", PlaceName(program, survey.unknown_bytes));
  if (!survey.mismatches.empty())
    return fmt::format("the barrier at {} may have no partner", PlaceName(program, *survey.mismatches.begin()));
  for (const std::set<AccessPair>* pairs : {&survey.suspects, &survey.doubts}) {
    for (const auto& [first, second] : *pairs) {
      if (shown.explained.contains({first, second}) ||
          (pairs == &survey.suspects && MayStoreCopies(program, {first, second})))
        continue;
      return fmt::format("the accesses at {} and {} may race {}", PlaceName(program, first), PlaceName(program, second),
                         pairs == &survey.suspects ? "on a path, or with data, that has not been shown"
                                                   : "on lanes that are not known to be active");
    }
  }
  return "";
}

void AddRaces(const Check& check, const RaceSubject& subject, const Dispatch& dispatch, const Survey& survey,
              Confirmation& shown, RaceVerdict& verdict) {
  if (shown.races.empty()) return;
  // Where only a limit is stated, a race between the first two waves is there whenever there is a second.
  std::set<AccessPair> in_two_waves;
  if (dispatch.shape_source() == ShapeSource::kLargest) {
    for (const Race& race : dispatch.waves() > 2
                                ? Confirm(subject, dispatch.Smaller(), survey, BudgetOf(check.function, dispatch)).races
                                : shown.races)
      in_two_waves.insert(std::minmax(race.earlier.at, race.later.at));
  }
  for (const Race& race : shown.races) verdict.racing.insert({race.earlier.at, race.later.at});
  const auto is_sure = [&](const Race& race) {
    return dispatch.shape_source() == ShapeSource::kStated || race.earlier.wave + race.later.wave == 0 ||
           in_two_waves.contains(std::minmax(race.earlier.at, race.later.at));
  };
  DescribeRaces(check, dispatch, std::move(shown.races), is_sure, verdict.findings);
}

void AddMismatches(const Check& check, const Dispatch& dispatch, const Survey& survey, const Confirmation& shown,
                   Findings& findings) {
  std::erase_if(findings, [&](const Finding& finding) {
    return shown.mismatches.contains(finding.instruction) ||
           (survey.is_complete() && !survey.mismatches.contains(finding.instruction));
  });
  for (const auto& [at, mismatch] : shown.mismatches) {
    if (!check.Wants(Rule::kBarrierMismatch, at)) continue;
    Finding& finding = findings.emplace_back(DescribeMismatch(at, mismatch.kind, mismatch.signal));
    finding.message = fmt::format("in wave {}, {}", mismatch.wave, finding.message);
    const bool needs_shape = mismatch.kind == Mismatch::kNeverCompletes || mismatch.wave > 0;
    if (needs_shape && dispatch.shape_source() != ShapeSource::kStated) finding.evidence = Evidence::kConditional;
  }
}

// What holds for some arguments, or for the text on one side of a conditional, is no ground to loosen anything.
std::optional<Dispatch> DispatchForTuning(const RaceSubject& subject, const KernelIndex& kernels) {
  if (subject.direct_counters().empty() || subject.program().sources->has_variance) return std::nullopt;
  std::optional<Dispatch> dispatch = Dispatch::Of(subject.program(), subject.function(), kernels);
  return dispatch && dispatch->has_given_arguments() ? std::nullopt : dispatch;
}

// A pair that meets already, if harmlessly, would hide a race that a looser wait makes, so it counts too.
std::set<uint32_t> AccessesInDoubt(const Program& program, const Survey& survey) {
  std::set<uint32_t> accesses;
  for (const AccessPair& pair : survey.doubts) accesses.insert({pair.first, pair.second});
  for (const AccessPair& pair : survey.suspects) {
    if (!MayStoreCopies(program, pair)) accesses.insert({pair.first, pair.second});
  }
  return accesses;
}

}  // namespace

std::optional<std::set<uint32_t>> AccessesThatMayRace(const Program& program, const Function& function,
                                                      const KernelIndex& kernels) {
  const RaceSubject subject(program, function);
  const std::optional<Dispatch> dispatch = DispatchForTuning(subject, kernels);
  if (!dispatch) return std::nullopt;
  LaneSlice slice = subject.SliceForRaces();
  const Survey survey = SurveyPaths(subject, *dispatch, slice, BudgetOf(function, *dispatch));
  return survey.is_complete() ? std::optional(AccessesInDoubt(program, survey)) : std::nullopt;
}

RaceVerdict CheckRaces(const Check& check, const KernelIndex& kernels) {
  RaceVerdict verdict;
  const Program& program = check.program;
  const bool has_lds = program.units.Has(Unit::kLds) ||
                       program.traits.HasAny({Trait::kLoadsToLds, Trait::kStoresFromLds, Trait::kGenericFlat});
  if (!check.rules.HasAny({Rule::kLdsRace, Rule::kBarrierMismatch}) ||
      (!has_lds && !program.specials.HasAny({Special::kBarrierSignal, Special::kBarrierWait})))
    return verdict;
  const RaceSubject subject(program, check.function);
  const bool pairs_barriers = subject.has_split_barriers() && check.rules.Has(Rule::kBarrierMismatch);
  // clang keeps the body of each OpenCL kernel a second time, for other kernels to call.
  const bool is_copy = check.function.callable && check.function.name.starts_with("__clang_ocl_kern_imp_");
  const bool seeks_races = !subject.accesses().empty() && !is_copy && check.rules.Has(Rule::kLdsRace);
  if (pairs_barriers) verdict.findings = StaticMismatches(check);
  if (seeks_races) verdict.coverage.accesses = subject.accesses().size();
  const auto add_gap = [&](std::string reason) {
    if (seeks_races && !reason.empty())
      verdict.coverage.assumptions.push_back({Demangled(check.function.name), "unsettled", std::move(reason), ""});
  };
  std::optional<Dispatch> dispatch =
      seeks_races || pairs_barriers ? Dispatch::Of(program, check.function, kernels) : std::nullopt;
  if (dispatch && !dispatch->KnowsIds()) {
    add_gap("its workgroup has several dimensions, whose sizes are not stated; --workgroup-size gives them");
    return verdict;
  }
  if (!dispatch) {
    add_gap(check.function.callable ? "it is called, and only kernels are run"
                                    : "it has no descriptor; --workgroup-size would stand in for one");
    return verdict;
  }

  LaneSlice slice = subject.SliceForRaces();
  const Survey survey = SurveyWhatPays(subject, slice, *dispatch);
  const bool has_leads = (seeks_races && !survey.suspects.empty()) || (pairs_barriers && !survey.mismatches.empty());
  Confirmation shown =
      has_leads ? Confirm(subject, *dispatch, survey, BudgetOf(check.function, *dispatch)) : Confirmation();
  AddMismatches(check, *dispatch, survey, shown, verdict.findings);
  if (!seeks_races) return verdict;
  verdict.coverage.resolved = subject.accesses().size() - survey.unresolved.size();
  add_gap(GapOf(program, survey, shown));
  if (verdict.coverage.is_complete() && dispatch->shape_source() == ShapeSource::kGuessed)
    add_gap("the workgroup's shape is not stated; --workgroup-size gives it");
  verdict.is_settled = verdict.coverage.is_complete();
  AddRaces(check, subject, *dispatch, survey, shown, verdict);
  return verdict;
}

}  // namespace wavecnt::inline verifier
