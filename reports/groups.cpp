#include "reports/groups.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <map>
#include <tuple>

#include "support/hash.h"
#include "support/scan.h"
#include "verifier/margins/margins.h"

namespace wavecnt::inline reports {
namespace {

std::string Opcode(std::string_view instruction) {
  std::string mnemonic = Lowercase(LeadingName(instruction));
  if (mnemonic.ends_with("_e32") || mnemonic.ends_with("_e64")) mnemonic.resize(mnemonic.size() - 4);
  return mnemonic;
}

}  // namespace

Urgency UrgencyOf(const ReportedFinding& finding) {
  if (finding.severity == Severity::kNote) return {8};
  if (finding.severity == Severity::kPerf) {
    const Cost cost = finding.cost.value_or(Cost());
    return {cost.per_iteration && cost.cycles > 0 ? 9 : 10, -cost.cycles};
  }
  const bool is_of_counter = finding.hazard.empty() || finding.rule == Rule::kMissingWait;
  const int kind = (finding.severity == Severity::kError ? 0 : 4) +
                   (finding.evidence == Evidence::kEstablished ? 0 : 2) + (is_of_counter ? 0 : 1);
  if (finding.margin_cycles) return {kind, static_cast<double>(*finding.margin_cycles)};
  // A missing wait with no margin needs a page fault, or lies too far from its producer to tell. Other faults need no
  // bad timing at all.
  const bool needs_timing = is_of_counter && kWaitRules.Has(finding.rule);
  return {kind, needs_timing ? std::numeric_limits<double>::max() : std::numeric_limits<double>::lowest()};
}

std::string GroupOf(const FileReport& file, const ReportedFinding& finding) {
  // Each perf finding is a change with its own price, and each unchecked place has its own reason.
  const std::string detail = finding.severity == Severity::kPerf
                                 ? fmt::format("{}", finding.cost.value_or(Cost()).cycles)
                             : finding.severity == Severity::kNote ? (finding.producer ? "" : finding.place.message)
                                                                   : "";
  return StableHash(fmt::format("{}\n{}\n{} {} {} {} {} {}", file.path, file.object, RuleName(finding.rule),
                                finding.hazard, SeverityName(finding.severity),
                                finding.producer ? Opcode(finding.producer->instruction) : "",
                                Opcode(finding.place.instruction), detail));
}

std::vector<std::vector<const ReportedFinding*>> Groups(const FileReport& file) {
  std::map<std::string, std::vector<const ReportedFinding*>> by_name;
  for (const ReportedFinding& finding : file.findings) by_name[GroupOf(file, finding)].push_back(&finding);
  std::vector<std::vector<const ReportedFinding*>> groups;
  for (auto& [name, group] : by_name) {
    const auto first =
        std::ranges::min_element(group, {}, [](const ReportedFinding* finding) { return UrgencyOf(*finding); });
    std::rotate(group.begin(), first, first + 1);
    groups.push_back(std::move(group));
  }
  std::ranges::sort(groups, {}, [](const auto& group) { return group.front(); });
  return groups;
}

void Sort(Order order, std::vector<ReportedFinding>& findings) {
  if (order == Order::kRisk) std::ranges::stable_sort(findings, {}, UrgencyOf);
  if (order != Order::kCost) return;
  // A cost for each iteration of a loop ranks above any that is paid once.
  std::ranges::stable_sort(findings, std::greater<>(), [](const ReportedFinding& finding) {
    const Cost cost = finding.cost.value_or(Cost());
    return std::tuple(finding.severity, cost.per_iteration && cost.cycles > 0, cost.cycles);
  });
}

}  // namespace wavecnt::inline reports
