#include "driver/options.h"

#include "verifier/fix/fix.h"
#include "verifier/verify.h"

namespace wavecnt::inline driver {

namespace {

Selection Select(const Options& options, Rules by_default, Grading grading) {
  Selection selection = (options.only.empty() ? by_default : options.only.rules) | options.enabled.rules;
  selection = selection - options.disabled.rules;
  selection.enabled = options.enabled;
  selection.enabled.hazards.insert(selection.enabled.hazards.end(), options.only.hazards.begin(),
                                   options.only.hazards.end());
  selection.disabled = options.disabled;
  selection.grading = grading;
  selection.assumes_plain = options.assumes_plain;
  return selection;
}

}  // namespace

Selection Options::RulesToVerify() const {
  return Select(*this, perf || fail_on == Severity::kPerf ? kAllRules : kDefaultRules,
                strict ? Grading::kStrict : Grading::kByEvidence);
}

Selection Options::RulesToFix() const { return Select(*this, perf ? kAllRules : kDefaultFixRules, Grading::kToRepair); }

ReportStyle Options::Style() const { return {format, colour, order, lists_all, !new_baseline.empty()}; }

}  // namespace wavecnt::inline driver
