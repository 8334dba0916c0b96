#include "verifier/fix/fix.h"

#include <fmt/core.h>

#include <algorithm>

#include "kernel/wording.h"
#include "verifier/fix/delay_plan.h"
#include "verifier/fix/offsets.h"
#include "verifier/fix/placement.h"
#include "verifier/fix/wait_plan.h"

namespace wavecnt {
namespace {

constexpr int kMostRounds = 32;

std::string Refusal(const Program& program, uint32_t at, std::string_view reason) {
  const SourceLocation location = program.instructions[at].location;
  return fmt::format("{}:{}: {}", program.sources->Path(location), location.line, reason);
}

void RepairHazards(const Program& program, const Sites& sites, const std::vector<Finding>& findings, Patch& patch) {
  std::map<uint32_t, std::pair<uint32_t, Repair>> by_site;
  for (const Finding& finding : findings) {
    if (finding.hazard.empty() || !sites.Obstacle(finding.instruction).empty()) continue;
    // A cure that is an instruction of its own is meant to stand right before the consumer, even in a clause.
    const bool stays =
        !finding.repair.instructions.empty() && EnclosingClause(program, finding.instruction) != kNowhere;
    uint32_t at = stays ? finding.instruction : InsertionPoint(program, finding.instruction);
    if (finding.producer >= at && finding.producer < finding.instruction) at = finding.producer + 1;
    by_site.try_emplace(sites.Of(at), at, Repair()).first->second.second.Merge(finding.repair);
  }
  for (const auto& [site, placed] : by_site) PlaceRepair(program, sites, placed.first, placed.second, patch);
}

// If the patch is empty, `findings` are those that no edit cures.
Patch NextPatch(const Program& program, const Sites& sites, const FixOptions& options, std::vector<Finding>& findings) {
  const std::vector<uint32_t> functions = FunctionsMatching(program, options.kernels);
  Patch patch;
  for (const auto& [site, waits] : PlanWaits(program, sites, functions, options.rules)) {
    Repair repair;
    repair.waits = waits;
    PlaceRepair(program, sites, site, repair, patch);
  }
  DelayDemands demands;
  if (patch.empty()) {
    findings = Verify(program, functions, options.rules);
    RepairHazards(program, sites, findings, patch);
    for (const Finding& finding : findings) {
      const bool can_delay = patch.empty() && sites.Obstacle(finding.instruction).empty();
      if (finding.rule == Rule::kMissingDelayAlu && can_delay) demands[finding.instruction] = finding.repair.delays;
    }
  }
  PlanDelays(program, sites, demands, patch);
  return patch;
}

}  // namespace

Fixed FixWaits(Program program, const FixOptions& options) {
  Fixed fixed;
  bool settled = false;
  for (int round = 0; round < kMostRounds; ++round) {
    const Sites sites(program);
    const Patch patch = NextPatch(program, sites, options, fixed.remaining);
    settled = patch.empty();
    if (settled) break;
    Patched patched = PatchAndRead(program, sites, patch, options.read);
    if (!patched.program) {
      fixed.refusals.push_back(Refusal(program, patched.blocker.instruction, patched.blocker.reason));
      break;
    }
    fixed.edits.Add(CountEdits(patch));
    program = std::move(*patched.program);
  }
  if (!settled) fixed.remaining = Verify(program, FunctionsMatching(program, options.kernels), options.rules);
  const Sites sites(program);
  for (const Finding& finding : fixed.remaining) {
    const std::string_view obstacle = sites.Obstacle(finding.instruction);
    if (!obstacle.empty() && !finding.repair.empty())
      fixed.refusals.push_back(Refusal(program, finding.instruction, obstacle));
  }
  fixed.program = std::move(program);
  return fixed;
}

}  // namespace wavecnt
