#include "verifier/verify.h"

#include <algorithm>
#include <tuple>

#include "verifier/counters/counter_check.h"
#include "verifier/hazards/hazard_checks.h"

namespace wavecnt {
namespace {

void CheckFunction(const Check& check, const HazardTable& table, Findings& findings) {
  CheckCounters(check, nullptr, findings);
  if (check.rules.HasAny({Rule::kMissingNop, Rule::kMissingWaitAlu})) {
    CheckHazardTable(check, table, findings);
    CheckSoftClauses(check, findings);
    CheckSgprHazards(check, findings);
    CheckPartialForwarding(check, findings);
  }
  if (check.rules.HasAny({Rule::kMissingDelayAlu, Rule::kRedundantDelayAlu})) CheckDelays(check, findings);
  for (const Gap& gap : check.function.gaps) {
    if (!check.Wants(Rule::kUnchecked, gap.instruction)) continue;
    findings.push_back({.severity = Severity::kNote, .instruction = gap.instruction, .message = gap.reason});
  }
}

}  // namespace

std::vector<Finding> Verify(const Program& program, const std::vector<uint32_t>& functions, Rules rules) {
  const HazardTable table(program);
  Findings findings;
  for (const uint32_t function : functions) {
    const size_t first = findings.size();
    CheckFunction({program, program.functions[function], rules}, table, findings);
    for (size_t index = first; index < findings.size(); ++index) findings[index].function = function;
  }
  const auto key = [](const Finding& f) { return std::tuple(f.instruction, f.rule, f.hazard); };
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
