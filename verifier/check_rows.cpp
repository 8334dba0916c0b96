#include "verifier/check_rows.h"

#include <array>

#include "verifier/counters/counter_check.h"
#include "verifier/hazards/hazard_checks.h"
#include "verifier/perf/fence_use.h"
#include "verifier/perf/padding_use.h"
#include "verifier/perf/wait_tuning.h"
#include "verifier/validity/validity_checks.h"

namespace wavecnt::inline verifier {
namespace {

void RunRaces(const Check& check, FunctionAnalyses& analyses, Findings& findings) {
  findings = analyses.Races(check.rules).findings;
}

void RunCounters(const Check& check, FunctionAnalyses& /*analyses*/, Findings& findings) {
  CheckCounters(check, findings);
}

void RunHazards(const Check& check, FunctionAnalyses& analyses, Findings& findings) {
  CheckHazards(check, analyses.whole().hazards(), findings);
}

void RunErrata(const Check& check, FunctionAnalyses& /*analyses*/, Findings& findings) { CheckErrata(check, findings); }

void RunDelays(const Check& check, FunctionAnalyses& analyses, Findings& findings) {
  if (!check.program.target.Has(Capability::kDelayAlu)) return;
  CheckDelays(check, analyses.whole().Waves().Of(check.function) == 1, findings);
  KeepNeededDelays(check, analyses.whole().hazards(), findings);
}

void RunFences(const Check& check, FunctionAnalyses& /*analyses*/, Findings& findings) { CheckFences(check, findings); }

void RunGaps(const Check& check, FunctionAnalyses& /*analyses*/, Findings& findings) {
  for (const std::vector<Gap>* gaps : {&check.function.gaps, &check.function.unreached_labels}) {
    for (const Gap& gap : *gaps) {
      if (check.Wants(Rule::kUnchecked, gap.instruction))
        findings.push_back({.severity = Severity::kNote, .instruction = gap.instruction, .message = gap.reason});
    }
  }
}

}  // namespace

std::span<const CheckRow> CheckRows() {
  using enum Rule;
  using enum CheckNeed;
  static constexpr auto kRows = std::to_array<CheckRow>({
      {kRaceRules, {}, RunRaces, {kLdsDmaWait, kBarrierWait}},
      {{kMissingWait, kMissingWaitAlu, kWritebackWait, kInvalidateWait, kLdsDmaWait, kBarrierWait, kReleaseWait,
        kUnchecked},
       {kRaceVerdict, kRunnablePaths},
       RunCounters},
      {{kMissingNop, kMissingWaitAlu}, {kOpenings, kRunnablePaths}, RunHazards},
      {{kErratum}, {kRunnablePaths}, RunErrata},
      {kValidityRules, {}, CheckValidity},
      {{kRedundantWait, kExcessiveWait, kLoopWait, kRedundantNop}, {kRaceVerdict, kEveryPathKnown}, CheckTuning},
      {kFenceRules, {kEveryPathKnown}, RunFences},
      {{kMissingDelayAlu, kRedundantDelayAlu}, {}, RunDelays},
      {{kUnchecked}, {}, RunGaps},
  });
  return kRows;
}

}  // namespace wavecnt::inline verifier
