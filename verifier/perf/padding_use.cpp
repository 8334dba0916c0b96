// All candidates are taken away at once. Each hazard that this opens gets back the nearest one before it, until none
// is open, so those that are left can all go together.
#include "verifier/perf/padding_use.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "verifier/counters/counter_check.h"
#include "verifier/fix/apply.h"
#include "verifier/fix/placement.h"
#include "verifier/perf/nearness.h"
#include "verifier/perf/shadows.h"

namespace wavecnt::inline verifier {
namespace {

constexpr uint32_t kLongestHazard = 20;
constexpr int kMostPaddingRounds = 24;

// Hazards are not followed into other functions or unknown code, so a nop close to them may be there for one.
std::set<uint32_t> NearUnknown(const Check& check) {
  const Program& program = check.program;
  const auto is_unknown = [&](uint32_t at) {
    constexpr EnumSet<Transfer> kLeaving = {Transfer::kCall, Transfer::kTailCall, Transfer::kReturn,
                                            Transfer::kUnknown};
    return kLeaving.Has(program.instructions[at].transfer) || program.op(at).unit == Unit::kUnknown ||
           program.op(at).Has(Trait::kGds);
  };
  const auto follows_unknown = [&](uint32_t at) {
    return is_unknown(at) || (check.function.callable && at == check.function.entry());
  };
  std::set<uint32_t> near = InstructionsBefore(check.function, kLongestHazard, is_unknown);
  near.merge(InstructionsAfter(check.function, kLongestHazard, follows_unknown));
  return near;
}

// Nor into conditional text, where any instruction may be the other end of one.
bool IsNearVariance(const Program& program, uint32_t padding) {
  const auto varies = [&](uint32_t at) {
    return at != kNowhere && program.instructions[at].variance != Variance::kNone;
  };
  const auto end = std::min<size_t>(program.instructions.size(), padding + kLongestHazard);
  for (uint32_t at = padding - std::min(padding, kLongestHazard); program.sources->has_variance && at < end; ++at) {
    if (varies(at) || varies(program.instructions[at].target)) return true;
  }
  return false;
}

// What would be taken from each instruction. What a change adds elsewhere is not counted on.
using Losses = std::map<uint32_t, std::vector<Edit>>;

Losses Candidates(const Check& check, std::span<const Finding> tunings) {
  const Program& program = check.program;
  Losses losses;
  for (const Finding& finding : tunings) {
    if (finding.rule == Rule::kRedundantWait) losses[finding.instruction].push_back({finding.instruction, Remove{}});
    for (const Edit& edit : finding.edits) {
      if (edit.Loosens()) losses[edit.instruction].push_back(edit);
    }
  }
  const std::set<uint32_t> near_unknown = NearUnknown(check);
  for (const Block& block : check.function.blocks) {
    uint32_t clause_end = 0;  // Without a nop of its own, a clause would take in what follows it.
    for (uint32_t at = block.begin; at < block.end && !program.target.Has(Capability::kUnsettledErrata); ++at) {
      if (program.op(at).Is(Special::kClause)) clause_end = at + 1 + ClauseLength(program.op(at));
      const bool is_nop = program.op(at).Is(Special::kNop) || program.op(at).Is(Special::kVectorNop);
      if (is_nop && at >= clause_end && check.Wants(Rule::kRedundantNop, at) && !program.annotation(at).keep &&
          !program.instructions[at].is_fill && !near_unknown.contains(at))
        losses[at] = {{at, Remove{}}};
    }
  }
  std::erase_if(losses, [&](const auto& loss) { return IsNearVariance(program, loss.first); });
  return losses;
}

// Unless multi-group replay is on, any instruction between two accesses keeps them from being replayed together.
bool IsReplayOfNeighbour(const Program& program, const Finding& fault) {
  const AddWait* cure = fault.edits.empty() ? nullptr : fault.edits.front().As<AddWait>();
  return cure != nullptr && cure->waits.counters().Has(Counter::kX) &&
         !program.instructions[fault.instruction].mode.multi_group_replay;
}

Findings EveryHazard(const Program& program, const Function& function, const HazardTable& table) {
  const Check check = {.program = program, .function = function, .rules = kAllRules, .heeds_ignores = false};
  Findings hazards;
  if (program.target.MayReplayWithCounter()) CheckCounters(check, hazards);
  std::erase_if(hazards, [&](const Finding& fault) { return !IsReplayOfNeighbour(program, fault); });
  CheckHazards(check, table, hazards);
  return hazards;
}

Findings HazardsAfter(const Check& check, const HazardTable& table, const Losses& losses) {
  std::vector<Edit> edits;
  for (const auto& [at, own] : losses) edits.insert(edits.end(), own.begin(), own.end());
  const Sites sites = Sites::EachAlone(check.program);
  const Edited edited = Apply(PlaceEdits(sites, edits), check.function);
  Findings hazards = EveryHazard(edited.program, edited.program.functions.front(), table);
  for (Finding& hazard : hazards) Renumber(hazard, edited.origin);
  return hazards;
}

// Returns whether any was given back.
bool GiveBack(const Finding& hazard, Losses& losses) {
  auto nearest = losses.lower_bound(hazard.instruction);
  if (hazard.producer >= hazard.instruction || nearest == losses.begin() ||
      std::prev(nearest)->first < hazard.producer) {
    nearest = losses.upper_bound(hazard.producer);  // The path goes backwards, so look from its other end.
  } else {
    --nearest;
  }
  if (nearest == losses.end()) return false;
  losses.erase(nearest);
  return true;
}

// A nop in a shadow stays unless it is seen to be for a known hazard: one that opens at an instruction that casts a
// shadow, and whose consumer is the very next instruction. Returns that hazard, for each that may still go.
std::map<uint32_t, std::string_view> KeepUnexplained(const Check& check, const HazardTable& table, Losses& losses) {
  const Program& program = check.program;
  std::set<uint32_t> unexplained = NopsInShadows(program, check.function);
  std::erase_if(unexplained, [&](uint32_t nop) { return !losses.contains(nop); });
  std::map<uint32_t, std::string_view> purposes;
  for (const Finding& hazard : unexplained.empty() ? Findings() : HazardsAfter(check, table, losses)) {
    if (!CastsShadow(program.op(hazard.producer))) continue;
    for (uint32_t at = hazard.instruction; at > 0 && program.op(at - 1).IsPadding(); --at) {
      if (unexplained.erase(at - 1) > 0) purposes[at - 1] = hazard.hazard;
    }
  }
  for (const uint32_t nop : unexplained) losses.erase(nop);
  return purposes;
}

void KeepWhatHazardsNeed(const Check& check, const HazardTable& table, Losses& losses) {
  // Padding near a hazard that is open already is not enough, and so not spare.
  std::set<std::pair<uint32_t, std::string_view>> already_open;
  std::set<uint32_t> consumers;
  for (const Finding& hazard : EveryHazard(check.program, check.function, table)) {
    already_open.emplace(hazard.instruction, hazard.hazard);
    consumers.insert(hazard.instruction);
  }
  const auto removes = [](const Edit& edit) {
    return edit.As<SetThreshold>() == nullptr || edit.As<SetThreshold>()->limit == Waits::kNone;
  };
  const auto is_consumer = [&](uint32_t at) { return consumers.contains(at); };
  for (const uint32_t at : InstructionsBefore(check.function, kLongestHazard, is_consumer)) {
    const auto loss = losses.find(at);
    if (loss != losses.end() && std::ranges::any_of(loss->second, removes)) losses.erase(loss);
  }
  for (int round = 0; !losses.empty(); ++round) {
    Findings opened = HazardsAfter(check, table, losses);
    std::erase_if(opened,
                  [&](const Finding& hazard) { return already_open.contains({hazard.instruction, hazard.hazard}); });
    if (opened.empty()) return;
    bool progressed = false;
    for (size_t index = 0; index < opened.size(); ++index) {
      const bool repeats = index > 0 && opened[index].instruction == opened[index - 1].instruction;
      progressed = (!repeats && GiveBack(opened[index], losses)) || progressed;
    }
    if (!progressed || round == kMostPaddingRounds) losses.clear();
  }
}

}  // namespace

void KeepNeededDelays(const Check& check, const HazardTable& table, Findings& findings) {
  Losses losses;
  for (const Finding& finding : findings) {
    if (finding.Loosens()) losses[finding.instruction] = finding.edits;
  }
  if (losses.empty()) return;
  KeepWhatHazardsNeed(check, table, losses);
  std::erase_if(findings,
                [&](const Finding& finding) { return finding.Loosens() && !losses.contains(finding.instruction); });
}

std::set<uint32_t> CheckPaddingUse(const Check& check, const HazardTable& table, Findings& findings) {
  Losses losses = Candidates(check, findings);
  const std::map<uint32_t, std::string_view> purposes = KeepUnexplained(check, table, losses);
  if (!losses.empty()) KeepWhatHazardsNeed(check, table, losses);
  const auto is_needed = [&](const Edit& edit) { return edit.Loosens() && !losses.contains(edit.instruction); };
  std::set<uint32_t> holding_back;
  for (const Finding& finding : findings) {
    if (std::ranges::count_if(finding.edits, &Edit::Loosens) < 2) continue;
    for (const Edit& edit : finding.edits) {
      if (is_needed(edit)) holding_back.insert(edit.instruction);
    }
  }
  std::erase_if(findings, [&](const Finding& finding) { return std::ranges::any_of(finding.edits, is_needed); });
  for (auto& [at, edits] : losses) {
    if (check.program.op(at).Is(Special::kWait)) continue;
    findings.push_back({.rule = Rule::kRedundantNop,
                        .severity = Severity::kPerf,
                        .instruction = at,
                        .message = purposes.contains(at) ? fmt::format("{} is met without this nop", purposes.at(at))
                                                         : "no hazard needs this nop",
                        .edits = std::move(edits)});
  }
  return holding_back;
}

}  // namespace wavecnt::inline verifier
