// The trial makes the edits of `verify-waits --perf` at the waits where waves stall.
#include <fmt/core.h>

#include "driver/advice/advisers.h"
#include "kernel/wording.h"
#include "verifier/fix/proposals.h"
#include "verifier/verify.h"

namespace wavecnt::inline driver {
namespace {

// Most looser waits only move a stall to the next one, so it takes this much of the waves' time to try them.
constexpr double kLeastStallAtWaits = 2 * kLeastRoom;

struct StalledFinding {
  const Finding* finding = nullptr;
  Cycle stalled = 0;
};

Cycle StallAt(const Study& study, uint32_t at) {
  const auto cost = study.costs.find(at);
  return cost == study.costs.end() ? 0 : cost->second.stalled;
}

// The most stalled first.
std::vector<StalledFinding> FindingsThatStall(const Study& study, const std::vector<Finding>& findings) {
  std::vector<StalledFinding> stalling;
  for (const Finding& finding : findings) {
    Cycle stalled = 0;
    for (const Edit& edit : finding.edits) stalled += edit.Loosens() ? StallAt(study, edit.instruction) : 0;
    if (stalled > 0) stalling.push_back({&finding, stalled});
  }
  std::ranges::stable_sort(stalling, std::greater<>(), &StalledFinding::stalled);
  return stalling;
}

}  // namespace

std::optional<AdviceReport> AdviseOnWaits(const Study& study) {
  Blame at_waits;
  for (const auto& [at, cost] : study.costs) {
    if (study.program.op(at).IsCounterWait()) at_waits[at] = cost.stalled;
  }
  if (study.PercentOfWaveTime(at_waits) < kLeastStallAtWaits || study.RoomLeftBy(kEveryPipe) < kLeastRoom)
    return std::nullopt;

  Selection rules = Rules{Rule::kRedundantWait, Rule::kExcessiveWait, Rule::kLoopWait};
  // Only the search for races can show that a wait for direct loads may be looser.
  if (study.program.HasOperation(study.function(), [](const Operation& op) { return op.Has(Trait::kLoadsToLds); }))
    rules.rules.Add(Rule::kLdsRace);
  rules.assumes_plain = study.assumes_plain;
  const std::vector<Finding> findings = Verify(study.program, {study.function_index}, rules);
  const std::vector<StalledFinding> stalling = FindingsThatStall(study, findings);
  std::vector<Edit> edits;
  Blame blame;
  for (const auto& [finding, stalled] : stalling) {
    // A loop's finding repeats the moves within it.
    const auto is_taken = [&](const Edit& edit) { return edit.Loosens() && blame.contains(edit.instruction); };
    if (std::ranges::any_of(finding->edits, is_taken)) continue;
    Append(edits, finding->edits);
    for (const Edit& edit : finding->edits) {
      if (edit.Loosens()) blame[edit.instruction] = StallAt(study, edit.instruction);
    }
  }
  if (study.PercentOfWaveTime(blame) < kLeastStallAtWaits) return std::nullopt;

  const Finding& worst = *stalling.front().finding;
  std::string message = fmt::format("At {}, {}. `fix-waits --optimize{}` makes such changes.",
                                    PlaceName(study.program, worst.instruction), worst.message,
                                    study.assumes_plain ? " --assume-plain" : "");
  if (blame.size() > 1) message += fmt::format(" The gain is for {} waits.", blame.size());
  return study.Advised(AdviceKind::kWaits, std::move(message), study.GainOf(edits), blame);
}

}  // namespace wavecnt::inline driver
