// Which findings are alike, and which are likeliest to corrupt results.
#pragma once

#include <compare>
#include <string>
#include <vector>

#include "reports/file_report.h"

namespace wavecnt::inline reports {

// Lower comes first: errors before warnings, the sure before the conditional, counter faults before hazards, and
// then the least margin, or else the costliest.
struct Urgency {
  int kind = 0;
  double distance = 0;

  auto operator<=>(const Urgency&) const = default;
};

Urgency UrgencyOf(const ReportedFinding& finding);

// Equal for the findings of one text or code object that have the same rule, hazard, severity and pair of opcodes.
std::string GroupOf(const FileReport& file, const ReportedFinding& finding);

// The most urgent of each is first, and the others keep their order. The groups are in the order of those first ones.
std::vector<std::vector<const ReportedFinding*>> Groups(const FileReport& file);

enum class Order : uint8_t {
  kDefault,  // By risk in the text report, and by line in the others.
  kRisk,
  kLine,
  kCost,
};

void Sort(Order order, std::vector<ReportedFinding>& findings);

}  // namespace wavecnt::inline reports
