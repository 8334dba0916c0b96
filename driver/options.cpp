#include "driver/options.h"

#include <fmt/format.h>
#include "verifier/fix/fix.h"
#include "verifier/verify.h"

namespace wavecnt {

Rules Options::RulesToVerify() const {
  return ((perf || fail_on == Severity::kPerf ? kAllRules : kDefaultRules) | enabled) - disabled;
}

Rules Options::RulesToFix() const { return ((perf ? kAllRules : kDefaultFixRules) | enabled) - disabled; }

Rule RuleNamed(std::string_view name) {
  if (const std::optional<Rule> rule = FindRule(name)) return *rule;
  throw StatementError(fmt::format("no rule is named '{}'; `wavecnt explain` lists them", name));
}

Severity FailingSeverityNamed(std::string_view name) {
  for (const Severity severity : {Severity::kPerf, Severity::kWarning, Severity::kError}) {
    if (SeverityName(severity) == name) return severity;
  }
  throw StatementError("fail_on is error, warning or perf");
}

}  // namespace wavecnt
