#include "driver/options.h"

#include <fmt/format.h>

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

void AddNamed(std::string_view name, Named& named) {
  if (!named.Add(name))
    throw StatementError(fmt::format(
        "no rule or hazard is named '{}'; `wavecnt explain` lists the rules, and with a rule its hazards", name));
}

const Device& DeviceNamed(std::string_view name) {
  const Device* device = FindDevice(name);
  if (device == nullptr)
    throw StatementError(fmt::format("no device is named '{}'; `wavecnt devices` lists them", name));
  return *device;
}

void CheckFormatOfFindings(std::string_view name) {
  if (name != "text" && name != "json" && name != "sarif")
    throw StatementError("the format of findings is text, json or sarif");
}

Severity FailingSeverityNamed(std::string_view name) {
  for (const Severity severity : {Severity::kPerf, Severity::kWarning, Severity::kError}) {
    if (SeverityName(severity) == name) return severity;
  }
  throw StatementError("fail_on is error, warning or perf");
}

}  // namespace wavecnt::inline driver
