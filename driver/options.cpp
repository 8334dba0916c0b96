#include "driver/options.h"

#include "kernel/wording.h"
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

template <typename Value>
void FillIfUnset(std::optional<Value>& own, const std::optional<Value>& other) {
  if (!own) own = other;
}

template <typename Setting>
void AddOthersBefore(std::vector<Setting>& own, std::vector<Setting> others) {
  std::erase_if(others, [&](const Setting& other) { return std::ranges::count(own, other.name, &Setting::name) > 0; });
  own.insert(own.begin(), others.begin(), others.end());
}

}  // namespace

Options Options::ForKernel(const std::string& name) const {
  Options own = *this;
  own.launches.clear();
  for (auto entry = launches.rbegin(); entry != launches.rend(); ++entry) {
    if (!FunctionMatches(name, entry->pattern)) continue;
    FillIfUnset(own.run.grid, entry->run.grid);
    FillIfUnset(own.run.shape, entry->run.shape);
    FillIfUnset(own.run.workgroup_size, entry->run.workgroup_size);
    FillIfUnset(own.run.dynamic_lds_bytes, entry->run.dynamic_lds_bytes);
    own.run.is_warm = own.run.is_warm || entry->run.is_warm;
    if (!own.run.worst_case && !own.run.seed) {
      own.run.worst_case = entry->run.worst_case;
      own.run.seed = entry->run.seed;
    }
    AddOthersBefore(own.run.arguments, entry->run.arguments);
    AddOthersBefore(own.data.buffers, entry->data.buffers);
    AddOthersBefore(own.data.saves, entry->data.saves);
  }
  return own;
}

Selection Options::RulesToRun() const {
  return checks_runs ? Select(*this, kDefaultRules, Grading::kByEvidence) : Selection({Rule::kUnchecked});
}

Selection Options::RulesToVerify() const {
  return Select(*this, perf || fail_on == Severity::kPerf ? kAllRules : kDefaultRules,
                strict ? Grading::kStrict : Grading::kByEvidence);
}

Selection Options::RulesToFix() const {
  return Select(*this, perf ? kAllRules - kFenceRules : kDefaultFixRules, Grading::kToRepair);
}

ReportStyle Options::Style() const { return {format, colour, order, lists_all, !new_baseline.empty()}; }

}  // namespace wavecnt::inline driver
