// The trial drops each fence that `verify-waits --perf` finds too wide, and leaves a repeated one to a single wave.
#include <fmt/core.h>

#include "driver/advice/advisers.h"
#include "kernel/wording.h"
#include "models/fences.h"
#include "verifier/verify.h"

namespace wavecnt::inline driver {

std::optional<AdviceReport> AdviseOnFences(const Study& study) {
  // No stall is asked for: a fence holds up the accesses behind it, and nothing need wait for the fence itself.
  const auto is_wide = [&](const auto& entry) {
    return IsWideFence(study.program.target, study.program.op(entry.first));
  };
  if (std::ranges::none_of(study.costs, is_wide)) return std::nullopt;
  const std::vector<Finding> findings = Verify(study.program, {study.function_index}, kFenceRules);
  WhatIf what_if;
  Blame blame;
  const Finding* worst = nullptr;
  for (const Finding& finding : findings) {
    const auto cost = study.costs.find(finding.instruction);
    if (cost == study.costs.end()) continue;
    what_if.dropped[finding.instruction] = finding.rule == Rule::kRepeatedFence ? 1 : 0;
    blame[finding.instruction] = cost->second.total();
    if (worst == nullptr || cost->second.total() > blame[worst->instruction]) worst = &finding;
  }
  if (worst == nullptr) return std::nullopt;
  // The finding's second sentence is a rough price, which the trial replaces.
  std::string message = fmt::format("At {}, {}.", PlaceName(study.program, worst->instruction),
                                    worst->message.substr(0, worst->message.find(". ")));
  if (blame.size() > 1)
    message += fmt::format(" The gain is for all {} that `verify-waits --perf` lists.", blame.size());
  return study.Advised(AdviceKind::kFence, std::move(message), study.GainOf(what_if), blame);
}

}  // namespace wavecnt::inline driver
