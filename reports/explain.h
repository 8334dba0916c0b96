// What each rule and hazard means, for `wavecnt explain`.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace wavecnt::inline reports {

// Nothing if the name is neither a rule nor a hazard.
std::optional<std::string> Explain(std::string_view name);

// Every hazard, in a Markdown table for each rule, as docs/hazards.md has them.
std::string HazardTableMarkdown();

// One line for each GPU.
std::string TargetList();
std::string DeviceList();

}  // namespace wavecnt::inline reports
