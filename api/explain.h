// What each rule and hazard means, for `wavecnt explain`.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace wavecnt {

// Nothing if the name is neither a rule nor a hazard.
std::optional<std::string> Explain(std::string_view name);

// Every hazard as a Markdown table, as docs/hazards.md has it.
std::string HazardTableMarkdown();

// One line for each GPU.
std::string TargetList();

}  // namespace wavecnt
