// All candidates are taken away at once. Each hazard that this opens gets back the nearest one before it, until none
// is open, so those that are left can all go together.
#include "verifier/perf/padding_use.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "verifier/fix/apply.h"
#include "verifier/fix/placement.h"
#include "verifier/perf/shadows.h"

namespace wavecnt::inline verifier {
namespace {

constexpr uint32_t kLongestHazard = 20;
constexpr int kMostPaddingRounds = 24;

// Hazards are not followed into other functions or unknown code, so a nop close to them may be there for one.
bool IsNearUnknown(const Check& check, uint32_t nop) {
  const Program& program = check.program;
  if (check.function.callable && nop - check.function.entry() < kLongestHazard) return true;
  const auto end = std::min<size_t>(program.instructions.size(), nop + kLongestHazard);
  for (uint32_t at = nop - std::min(nop, kLongestHazard); at < end; ++at) {
    const Transfer transfer = program.instructions[at].transfer;
    const bool leaves = transfer == Transfer::kReturn || transfer == Transfer::kTailCall;
    if ((leaves && at > nop) || transfer == Transfer::kCall || transfer == Transfer::kUnknown) return true;
    if (program.op(at).unit == Unit::kUnknown || program.op(at).Has(Trait::kGds)) return true;
  }
  return false;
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
  for (const Block& block : check.function.blocks) {
    for (uint32_t at = block.begin; at < block.end && !program.target.Has(Capability::kUnsettledErrata); ++at) {
      const bool is_nop = program.op(at).Is(Special::kNop) || program.op(at).Is(Special::kVectorNop);
      if (is_nop && check.Wants(Rule::kRedundantNop, at) && !program.annotation(at).keep &&
          !program.instructions[at].is_fill && !IsNearUnknown(check, at))
        losses[at] = {{at, Remove{}}};
    }
  }
  std::erase_if(losses, [&](const auto& loss) { return IsNearVariance(program, loss.first); });
  return losses;
}

Findings HazardsAfter(const Check& check, const HazardTable& table, const Losses& losses) {
  std::vector<Edit> edits;
  for (const auto& [at, own] : losses) edits.insert(edits.end(), own.begin(), own.end());
  const Sites sites = Sites::EachAlone(check.program);
  const Edited edited = Apply(PlaceEdits(sites, edits), check.function);
  Findings hazards;
  CheckHazards({edited.program, edited.program.functions.front(), kAllRules}, table, hazards);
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
  Findings before;
  CheckHazards({check.program, check.function, kAllRules}, table, before);
  std::set<uint32_t> already_open;
  for (const Finding& hazard : before) {
    already_open.insert(hazard.instruction);
    for (auto loss = losses.lower_bound(hazard.instruction - std::min(hazard.instruction, kLongestHazard));
         loss != losses.end() && loss->first <= hazard.instruction;) {
      const bool removes =
          std::ranges::any_of(loss->second, [](const Edit& edit) { return edit.As<Remove>() != nullptr; });
      loss = removes ? losses.erase(loss) : std::next(loss);
    }
  }
  for (int round = 0; !losses.empty(); ++round) {
    Findings opened = HazardsAfter(check, table, losses);
    std::erase_if(opened, [&](const Finding& hazard) { return already_open.contains(hazard.instruction); });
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
