// What each rule and hazard means, for `wavecnt explain`.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "models/rules.h"

namespace wavecnt::inline reports {

struct RuleText {
  std::string_view title;
  std::string_view severity;
  std::string_view cause;
  std::string_view cure;
};

const RuleText& TextOfRule(Rule rule);

// Nothing if the name is neither a rule nor a hazard.
std::optional<std::string> Explain(std::string_view name);

// Every hazard as a Markdown table, as docs/hazards.md has it.
std::string HazardTableMarkdown();

// One line for each GPU.
std::string TargetList();
std::string DeviceList();

}  // namespace wavecnt::inline reports
