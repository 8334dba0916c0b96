// What the manual says of each rule. docs/checks.md is compiled in, so `explain` and SARIF have no text of their own.
//
//   ### missing-wait
//
//   The title, as one sentence.
//
//   (three fenced blocks: a kernel, its report and its cure)
//
//   **Severity:** ...         each of these is one paragraph
//   **Cause:** ...
//   **Cure:** ...
#pragma once

#include <string>

#include "models/rules.h"

namespace wavecnt::inline reports {

// All is plain text, and all but the section is on one line.
struct RuleText {
  std::string title;
  std::string severity;
  std::string cause;
  std::string cure;
  std::string section;  // All that stands under the rule's heading.
};

RuleText TextOfRule(Rule rule);

}  // namespace wavecnt::inline reports
