#include <fmt/core.h>

#include <algorithm>

#include "analysis/feasible_paths.h"
#include "measure/measure.h"
#include "verifier/verify.h"

namespace wavecnt {
namespace {

constexpr int kRandomPaths = 4;
constexpr size_t kReach = 600;
constexpr Rules kRegisterRules = {Rule::kMissingWait, Rule::kMissingWaitAlu};

std::vector<Finding> RegisterFindings(const Program& program, uint32_t function) {
  std::vector<Finding> findings = Verify(program, {function}, kRegisterRules);
  std::erase_if(findings,
                [](const Finding& finding) { return finding.rule != Rule::kMissingWait && finding.route.empty(); });
  return findings;
}

void Confirm(const Program& program, const Function& function, const Finding& finding, Tally& tally) {
  std::vector<uint32_t> path;
  for (const Stretch stretch : finding.route) {
    for (uint32_t at = stretch.first; at <= stretch.last; ++at) path.push_back(at);
  }
  ++tally.counts["verifier's reports"];
  if (!path.empty() &&
      std::ranges::count(StaleOnPath(program, function, path), finding.instruction, &StaleAccess::instruction) > 0) {
    ++tally.counts["verifier's reports: confirmed by the simulator"];
  } else if (finding.registers.empty()) {
    ++tally.counts["verifier's reports: about a counter, with no register at stake"];
  } else {
    ++tally.counts["verifier's reports: not confirmed otherwise"];
    tally.details.push_back(
        fmt::format("{}:{}: not confirmed: {}", program.path(), program.line(finding.instruction), finding.message));
  }
}

}  // namespace

void MutateWaits(const Program& program, int mutants, Random& random, Tally& tally) {
  const auto has_threshold = [](const Operation& op) { return IsCounterWait(op) && !op.waits.empty(); };
  for (const Candidate candidate : Sample(Candidates(program, has_threshold), mutants, random)) {
    const auto [index, at] = candidate;

    if (!RegisterFindings(program, index).empty()) continue;
    const Waits waits = program.op(at).waits;
    std::vector<Counter> counters;
    for (const Counter counter : waits.counters()) counters.push_back(counter);
    const bool drops = random.Below(2) == 0;
    const Edited mutant =
        Mutant(program, candidate, drops ? std::nullopt : std::optional(counters[random.Below(counters.size())]));
    const Function& function = mutant.program.functions.front();
    const uint32_t place = mutant.Landing(at);
    const std::vector<Finding> findings = RegisterFindings(mutant.program, 0);
    bool is_stale = false;
    const Function feasible = FeasiblePaths(mutant.program, function).value_or(function);
    const bool can_run =
        std::ranges::any_of(feasible.blocks, [&](const Block& block) { return block.Contains(place); });
    for (int walk = 0; can_run && walk < kRandomPaths && !is_stale; ++walk) {
      is_stale = !StaleOnPath(mutant.program, function, RandomPathThrough(feasible, place, kReach, random)).empty();
    }
    ++tally.counts["mutants"];
    tally.counts["mutants: reported by the verifier"] += findings.empty() ? 0 : 1;
    tally.counts["mutants: stale in the simulator on random paths"] += is_stale ? 1 : 0;
    tally.counts["mutants: stale in the simulator and not reported"] += is_stale && findings.empty() ? 1 : 0;
    if (is_stale && findings.empty()) {
      tally.failures.push_back(fmt::format("{}:{}: {} this wait gives a stale register that is not reported",
                                           program.path(), program.line(at), drops ? "dropping" : "loosening"));
    }
    for (const Finding& finding : findings) Confirm(mutant.program, function, finding, tally);
  }
}

}  // namespace wavecnt
