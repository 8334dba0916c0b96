#include <fmt/core.h>

#include <algorithm>

#include "analysis/feasible_paths.h"
#include "analysis/lane_masks.h"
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

// The simulator knows no lanes. This follows those of the latest run of the producer along the path, to the access.
bool SharesNoLane(const Program& program, const LaneMasks& masks, std::span<const uint32_t> path, StaleAccess access) {
  std::optional<MaskBits> lanes;
  for (size_t step = 0; step < path.size(); ++step) {
    const uint32_t at = path[step];
    if (at == access.instruction && lanes && !LaneMasks::AreInactive(*lanes)) return false;
    if (at == access.producer) lanes = masks.OnLanesOf(at);
    if (!lanes) continue;
    lanes = masks.After(at, *lanes);
    const bool is_taken = step + 1 < path.size() && path[step + 1] != at + 1;
    if (program.op(at).condition == (is_taken ? Condition::kExecZero : Condition::kExecSet))
      lanes = LaneMasks::WhereExecIsZero(*lanes);
  }
  return access.producer != kNowhere;
}

enum class Staleness : uint8_t { kNone, kOnNoLane, kStale };

Staleness OnRandomPaths(const Program& program, uint32_t place, Random& random) {
  const Function& function = program.functions.front();
  const Function feasible = FeasiblePaths(program, function).value_or(function);
  Staleness worst = Staleness::kNone;
  if (std::ranges::none_of(feasible.blocks, [&](const Block& block) { return block.Contains(place); })) return worst;
  const std::optional<LaneMasks> masks = LaneMasks::Of(program, feasible);
  for (int walk = 0; walk < kRandomPaths; ++walk) {
    const std::vector<uint32_t> path = RandomPathThrough(feasible, place, kReach, random);
    for (const StaleAccess& access : StaleOnPath(program, function, path)) {
      if (!masks || !SharesNoLane(program, *masks, path, access)) return Staleness::kStale;
      worst = Staleness::kOnNoLane;
    }
  }
  return worst;
}

}  // namespace

void MutateWaits(const Program& program, int mutants, Random& random, Tally& tally) {
  const auto has_threshold = [](const Operation& op) { return IsCounterWait(op) && !op.waits.empty(); };
  for (const Candidate candidate : Sample(Candidates(program, has_threshold), mutants, random)) {
    const auto [index, at] = candidate;

    if (!RegisterFindings(program, index).empty()) continue;
    const Operation& wait = program.op(at);
    const Counters fields = CountersOfEncoding(program.target.family(), wait.wait_encoding, wait.wait_counter);
    std::vector<Counter> counters;
    for (const Counter counter : wait.waits.counters() & fields) counters.push_back(counter);
    const bool drops = random.Below(2) == 0 || counters.empty();
    const Edited mutant =
        Mutant(program, candidate, drops ? std::nullopt : std::optional(counters[random.Below(counters.size())]));
    const Function& function = mutant.program.functions.front();
    const std::vector<Finding> findings = RegisterFindings(mutant.program, 0);
    const Staleness staleness = OnRandomPaths(mutant.program, mutant.Landing(at), random);
    const bool is_stale = staleness == Staleness::kStale;
    ++tally.counts["mutants"];
    tally.counts["mutants: reported by the verifier"] += findings.empty() ? 0 : 1;
    tally.counts["mutants: stale in the simulator on random paths"] += is_stale ? 1 : 0;
    tally.counts["mutants: stale in the simulator and not reported"] += is_stale && findings.empty() ? 1 : 0;
    tally.counts["mutants: stale only for lanes that EXEC rules out"] += staleness == Staleness::kOnNoLane ? 1 : 0;
    if (is_stale && findings.empty()) {
      tally.failures.push_back(fmt::format("{}:{}: {} this wait gives a stale register that is not reported",
                                           program.path(), program.line(at), drops ? "dropping" : "loosening"));
    }
    for (const Finding& finding : findings) Confirm(mutant.program, function, finding, tally);
  }
}

}  // namespace wavecnt
