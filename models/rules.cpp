#include "models/rules.h"

#include <array>

namespace wavecnt::inline models {

std::string_view RuleName(Rule rule) {
  static constexpr std::array<std::string_view, Index(Rule::kUnchecked) + 1> kNames = {
      "missing-wait",        "missing-wait-alu", "missing-nop",
      "writeback-wait",      "invalidate-wait",  "lds-dma-wait",
      "barrier-wait",        "release-wait",     "lds-race",
      "global-race",         "stale-poll",       "barrier-mismatch",
      "barrier-divergence",  "deadlock",         "instruction-limit",
      "lds-bounds",          "out-of-bounds",    "unset-register",
      "unset-lds",           "register-count",   "lane-range",
      "address-overflow",    "erratum",          "missing-delay-alu",
      "redundant-delay-alu", "redundant-wait",   "excessive-wait",
      "loop-wait",           "redundant-nop",    "repeated-fence",
      "wide-fence",          "unchecked"};
  static_assert(!kNames.back().empty());
  return kNames[Index(rule)];
}

std::optional<Rule> FindRule(std::string_view name) {
  for (const Rule rule : kAllRules) {
    if (RuleName(rule) == name) return rule;
  }
  return std::nullopt;
}

std::string_view EvidenceName(Evidence evidence) {
  static constexpr std::array<std::string_view, 3> kNames = {"established", "conditional", "disputed"};
  return kNames[Index(evidence)];
}

std::string_view SeverityName(Severity severity) {
  static constexpr std::array<std::string_view, 4> kNames = {"note", "perf", "warning", "error"};
  return kNames[Index(severity)];
}

}  // namespace wavecnt::inline models
