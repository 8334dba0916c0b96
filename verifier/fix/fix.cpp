#include "verifier/fix/fix.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "kernel/wording.h"
#include "models/hazards.h"
#include "verifier/fix/placement.h"
#include "verifier/fix/wait_plan.h"

namespace wavecnt::inline verifier {
namespace {

constexpr int kMostRounds = 32;
constexpr int kMostEditsOfOnePlace = 8;

bool IsHazard(const Finding& finding) { return !finding.hazard.empty() && !finding.edits.empty(); }
bool IsUndisputedHazard(const Finding& finding) { return IsHazard(finding) && finding.evidence != Evidence::kDisputed; }
bool IsMissingDelay(const Finding& finding) { return finding.rule == Rule::kMissingDelayAlu; }

Patch PatchOf(const Sites& sites, const Findings& findings, bool (*is_wanted)(const Finding&)) {
  std::vector<Edit> edits;
  for (const Finding& finding : findings) {
    if (is_wanted(finding) && !BlockerOf(sites, finding.edits))
      edits.insert(edits.end(), finding.edits.begin(), finding.edits.end());
  }
  return PlaceEdits(sites, edits);
}

int CountOf(const Patch& patch) {
  EditCounts counts;
  counts.Add(patch);
  return counts.inserted + counts.changed + counts.removed;
}

// The cure of a disputed hazard may stand in for that of a sure one, so the check runs again without them.
DisputedEdits DisputedIn(const Patch& patch, const Findings& findings, ProgramAnalyses& analyses,
                         const std::vector<uint32_t>& functions, const Selection& rules) {
  DisputedEdits disputed;
  bool is_any_covered = false;
  for (const Finding& finding : findings) {
    if (!IsHazard(finding) || finding.evidence != Evidence::kDisputed) continue;
    if (FindHazard(finding.hazard)->evidence == Evidence::kDisputed) {
      disputed.hazards.insert(finding.hazard);
    } else {
      is_any_covered = true;
    }
  }
  Selection surer = rules & Rules{Rule::kMissingWait, Rule::kMissingWaitAlu, Rule::kMissingNop};
  for (const HazardInfo* hazard : AllHazardInfo()) {
    if (hazard->evidence == Evidence::kDisputed) surer.disabled.hazards.push_back(hazard);
  }
  const auto edits_for = [&](bool (*is_wanted)(const Finding&)) {
    return CountOf(PatchOf(*patch.sites, Verify(analyses, functions, surer), is_wanted));
  };
  if (!disputed.hazards.empty()) disputed.count = std::max(0, CountOf(patch) - edits_for(IsHazard));
  if (disputed.count == 0) disputed.hazards.clear();
  if (!is_any_covered) return disputed;
  surer.grading = Grading::kByEvidence;  // Only this keeps what the pipe covers apart.
  disputed.covered_by_pipe = std::max(0, CountOf(patch) - disputed.count - edits_for(IsUndisputedHazard));
  return disputed;
}

struct RepairRound {
  Patch patch;
  DisputedEdits disputed = {};
};

// If its patch is empty, `findings` are those that no edit cures.
RepairRound NextRound(const Draft& draft, const FixOptions& options, Findings& findings) {
  const Sites& sites = draft.sites();
  ProgramAnalyses& analyses = *draft.analyses();
  const std::vector<uint32_t> functions = FunctionsMatching(sites.program(), options.kernels);
  Patch patch = PlaceEdits(sites, PlanWaits(sites, analyses, functions, options.rules));
  if (!patch.empty()) return {std::move(patch)};
  findings = Verify(analyses, functions, options.rules);
  patch = PatchOf(sites, findings, IsHazard);
  if (patch.empty()) return {PatchOf(sites, findings, IsMissingDelay)};
  DisputedEdits disputed = DisputedIn(patch, findings, analyses, functions, options.rules);
  return {std::move(patch), std::move(disputed)};
}

// Returns the instructions of the input at which one edit after another has cured nothing.
std::set<uint32_t> RunRounds(Draft& draft, const FixOptions& options, std::vector<Finding>& remaining) {
  std::map<uint32_t, int> times_edited;
  std::set<uint32_t> stuck;
  for (int round = 0; round < kMostRounds && stuck.empty(); ++round) {
    const auto [patch, disputed] = NextRound(draft, options, remaining);
    if (patch.empty()) return {};
    std::set<uint32_t> edited;
    for (const auto& [site, change] : patch.changes) edited.insert(draft.origin()[site]);
    if (!draft.Try(patch)) continue;
    draft.CountAsDisputed(disputed);
    for (const uint32_t at : edited) {
      if (++times_edited[at] == kMostEditsOfOnePlace) stuck.insert(at);
    }
  }
  remaining = Verify(*draft.analyses(), FunctionsMatching(draft.program(), options.kernels), options.rules);
  return stuck;
}

}  // namespace

std::vector<Finding> Repair(Draft& draft, const FixOptions& options) {
  constexpr int kMostAttempts = 4;
  std::vector<Finding> remaining;
  for (int attempt = 1;; ++attempt) {
    Draft trial = draft;
    const std::set<uint32_t> stuck = RunRounds(trial, options, remaining);
    if (stuck.empty() || attempt == kMostAttempts) {
      draft = std::move(trial);
      return remaining;
    }
    draft.Close(stuck, "an edit of this line does not cure it");
  }
}

Fixed Finish(const Draft& draft, std::vector<Finding> remaining) {
  const Program& input = draft.input();
  Fixed fixed = {draft.program().sources->files.front(), draft.edits(), std::move(remaining), {}, {}};
  std::set<std::string> said;
  for (Finding& finding : fixed.remaining) {
    const std::optional<Blocker> blocker = BlockerOf(draft.sites(), finding.edits);
    const Program& now = draft.program();
    const uint32_t producer = finding.producer == kNowhere ? now.functions[finding.function].entry() : finding.producer;
    fixed.new_places.push_back({now.line(finding.instruction), finding.producer_note.empty() ? 0 : now.line(producer),
                                now.AddressOf(finding.instruction)});
    const Function* function = input.FunctionAround(draft.origin()[now.functions[finding.function].entry()]);
    finding.function = function == nullptr ? 0 : static_cast<uint32_t>(function - input.functions.data());
    Renumber(finding, draft.origin());
    if (!blocker) continue;
    const SourceLocation location = blocker->location.value_or(input.instructions[finding.instruction].location);
    const std::string refusal = fmt::format("{}:{}: {}", input.sources->Path(location), location.line, blocker->reason);
    if (said.insert(refusal).second) fixed.refusals.push_back(refusal);
  }
  return fixed;
}

Fixed FixWaits(const Program& input, const FixOptions& options) {
  const Constraints constraints(input);
  Draft draft(input, constraints, options.read);
  std::vector<Finding> remaining = Repair(draft, options);
  return Finish(draft, std::move(remaining));
}

}  // namespace wavecnt::inline verifier
