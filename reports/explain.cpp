#include "reports/explain.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "models/devices.h"
#include "models/hazards.h"
#include "models/timing.h"
#include "reports/rule_text.h"
#include "support/scan.h"

namespace wavecnt::inline reports {
namespace {

std::string CureOf(const HazardInfo& info) {
  const Hazard* row = FindHazardRow(info);
  if (row == nullptr) return info.cure.empty() ? "an ALU wait" : std::string(info.cure);
  if (row->wait != nullptr) {
    const Operation producer;
    const Waits waits = row->wait({&producer});
    return waits.counters() == kAluCounters ? "an ALU wait on every field"
                                            : fmt::format("`{}`", SpellWaits(*info.families.begin(), waits).front());
  }
  if (!row->instructions.empty()) {
    std::vector<std::string> lines;
    for (std::string_view rest = row->instructions; !rest.empty();)
      lines.push_back(fmt::format(fmt::runtime(TakeUntil(rest, '\n')), "vN"));
    return fmt::format("`{}`", fmt::join(lines, "`, `"));
  }
  return fmt::format("{}{} {}{}", row->distance_for != nullptr ? "up to " : "", row->distance,
                     row->spacing == Spacing::kValus ? "VALU" : "wait state", row->distance == 1 ? "" : "s");
}

std::string_view MeaningOf(Evidence evidence) {
  constexpr std::array<std::string_view, 3> kMeanings = {
      "AMD documents it, hardware has shown it, or a compiler works around it and nothing speaks against",
      "it matters only in a mode that the input does not state. It is a warning, and with --strict an error",
      "the sources disagree, and shipped code does not pad it. It is only counted, and with --strict an error"};
  return kMeanings[Index(evidence)];
}

std::string ExplainRule(Rule rule) {
  const std::string result = fmt::format("{}\n\n{}", RuleName(rule), TextOfRule(rule).section);
  std::string hazards;
  for (const HazardInfo* info : AllHazardInfo()) {
    if (info->rule == rule)
      hazards +=
          fmt::format("  {:<30}{:<13}{}\n", info->name, EvidenceName(info->evidence), FamilyNames(info->families));
  }
  return hazards.empty() ? result : result + "\nIts hazards, each of which `wavecnt explain` also takes:\n" + hazards;
}

}  // namespace

std::optional<std::string> Explain(std::string_view name) {
  if (const std::optional<Rule> rule = FindRule(name)) return ExplainRule(*rule);
  const HazardInfo* info = FindHazard(name);
  if (info == nullptr) return std::nullopt;
  std::string text = fmt::format("{} ({}, on {})\n\nCause: {}.\n\nCure: {}.\n\nEvidence: {}: {}.\n\nSource: {}.\n",
                                 name, RuleName(info->rule), FamilyNames(info->families), info->cause, CureOf(*info),
                                 EvidenceName(info->evidence), MeaningOf(info->evidence), info->source);
  for (const HazardInfo* part : AllHazardInfo()) {
    if (part->split_from == name)
      text += fmt::format("\nThis name also stands for {}, which is {}.\n", part->name, EvidenceName(part->evidence));
  }
  return text;
}

std::string HazardTableMarkdown() {
  std::string tables;
  for (const Rule rule : kAllRules) {
    std::string rows;
    for (const HazardInfo* info : AllHazardInfo()) {
      if (info->rule != rule) continue;
      const std::string grade =
          info->evidence == Evidence::kEstablished ? "" : fmt::format(" ({})", EvidenceName(info->evidence));
      rows += fmt::format("| `{}`{} | {} | {} | {} |\n", info->name, grade, FamilyNames(info->families), info->cause,
                          CureOf(*info));
    }
    if (!rows.empty())
      tables += fmt::format("\n### Under {}\n\n| Hazard | Targets | Cause | Cure |\n|---|---|---|---|\n{}",
                            RuleName(rule), rows);
  }
  return tables;
}

std::string DeviceList() {
  constexpr std::string_view kRow = "{:<10} {:<8} {:>4} {:>5} {:>7} {:>9} {:>10}\n";
  std::string list = fmt::format(kRow, "device", "gpu", "CUs", "MHz", "L2 MiB", "MALL MiB", "DRAM GB/s");
  for (const Device& device : AllDevices())
    list += fmt::format(kRow, device.name, device.gpu, device.compute_units, device.clock_mhz,
                        device.dies * device.l2_mib, device.mall_mib, device.dram_gb_per_s);
  return list;
}

std::string TargetList() {
  std::string list;
  for (const Gpu& gpu : AllGpus()) {
    const bool checked = std::ranges::count(BuiltInTiming(gpu).checked_on, gpu.name) > 0;
    list += fmt::format("{:<17}rules of {:<9}timing {}\n", gpu.name, FamilyNames({gpu.family}),
                        checked ? "checked against hardware" : "not checked");
  }
  return list;
}

}  // namespace wavecnt::inline reports
