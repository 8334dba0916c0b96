#include "verifier/verify.h"

#include <algorithm>
#include <tuple>

#include "analysis/feasible_paths.h"
#include "verifier/counters/counter_check.h"
#include "verifier/hazards/hazard_checks.h"
#include "verifier/perf/padding_use.h"
#include "verifier/perf/wait_tuning.h"

namespace wavecnt {
namespace {

void CheckFaults(const Check& check, const HazardTable& table, Findings& findings) {
  CheckCounters(check, nullptr, findings);
  if (check.rules.HasAny({Rule::kMissingNop, Rule::kMissingWaitAlu})) CheckHazards(check, table, findings);
}

// `findings` starts empty.
void CheckFunction(const Check& check, const HazardTable& table, Findings& findings) {
  CheckFaults(check, table, findings);
  // What is clean on every path is clean on those that can run, so most functions never pay for telling them apart.
  if (const std::optional<Function> feasible =
          findings.empty() ? std::nullopt : FeasiblePaths(check.program, check.function)) {
    findings.clear();
    CheckFaults({check.program, *feasible, check.rules}, table, findings);
  }
  const size_t first_perf = findings.size();
  // Code that cannot be followed may enter anywhere and need anything.
  if (check.function.gaps.empty()) {
    if (check.rules.HasAny({Rule::kRedundantWait, Rule::kExcessiveWait, Rule::kLoopWait}))
      CheckWaitTuning(check, findings);
    if (check.rules.HasAny({Rule::kRedundantWait, Rule::kRedundantNop}))
      CheckPaddingUse(check, table, first_perf, findings);
  }
  if (check.rules.HasAny({Rule::kMissingDelayAlu, Rule::kRedundantDelayAlu})) CheckDelays(check, findings);
  for (const Gap& gap : check.function.gaps) {
    if (!check.Wants(Rule::kUnchecked, gap.instruction)) continue;
    findings.push_back({.severity = Severity::kNote, .instruction = gap.instruction, .message = gap.reason});
  }
}

// What one caller of a subroutine can spare, another may need.
void DropEditsOfSharedCode(const Program& program, Findings& findings) {
  if (std::ranges::all_of(findings, [](const Finding& finding) { return finding.edits.empty(); })) return;
  std::vector<uint32_t> users(program.instructions.size());
  for (const Function& function : program.functions) {
    for (const Block& block : function.blocks) {
      for (uint32_t at = block.begin; at < block.end; ++at) ++users[at];
    }
  }
  std::erase_if(findings, [&](const Finding& finding) {
    return std::ranges::any_of(finding.edits, [&](const Edit& edit) { return users[edit.instruction] > 1; });
  });
}

}  // namespace

std::vector<Finding> Verify(const Program& program, const std::vector<uint32_t>& functions, Rules rules) {
  Workers alone(1);
  return Verify(program, functions, rules, alone);
}

std::vector<Finding> Verify(const Program& program, const std::vector<uint32_t>& functions, Rules rules,
                            Workers& workers) {
  const HazardTable table(program);
  std::vector<Findings> found(functions.size());
  workers.ForEach(functions.size(), [&](size_t index) {
    CheckFunction({program, program.functions[functions[index]], rules}, table, found[index]);
    for (Finding& finding : found[index]) finding.function = functions[index];
  });
  Findings findings;
  for (Findings& some : found) std::ranges::move(some, std::back_inserter(findings));
  DropEditsOfSharedCode(program, findings);
  // A wait has a finding for each counter that can be tuned.
  const auto key = [](const Finding& f) {
    return std::tuple(f.instruction, f.rule, f.hazard, f.edits.empty() ? Counter() : f.edits.front().counter);
  };
  std::ranges::stable_sort(findings, {}, key);
  Findings distinct;
  for (Finding& finding : findings) {
    if (distinct.empty() || key(distinct.back()) != key(finding)) {
      distinct.push_back(std::move(finding));
    } else {
      // The same fault, reached through another caller or another function, may need more.
      distinct.back().repair.Merge(finding.repair);
      distinct.back().severity = std::max(distinct.back().severity, finding.severity);
    }
  }
  return distinct;
}

}  // namespace wavecnt
