#include "driver/repair_fences.h"

#include <fmt/core.h>

#include <map>
#include <set>

#include "kernel/wording.h"
#include "reports/finding_text.h"
#include "verifier/fix/placement.h"

namespace wavecnt::inline driver {
namespace {

// One link can hide the next, as a poll that never ends hides the data.
constexpr int kMostRoundsOfFences = 16;

struct FenceAttempt {
  RepairedFaults repaired;
  std::map<uint32_t, std::vector<Edit>> tried = {};  // By function, at instructions of the input.
  std::set<std::string> refusals = {};
};

std::string FenceRefusal(const Program& input, SourceLocation location, std::string_view reason) {
  return fmt::format("{}:{}: no fence is added, since {}", input.sources->Path(location), location.line, reason);
}

std::vector<Edit> NewFences(FenceAttempt& attempt, const std::set<uint32_t>& closed) {
  const Draft& draft = attempt.repaired.draft;
  std::vector<Edit> edits;
  for (const Finding& finding : attempt.repaired.remaining) {
    if (finding.fences.empty() || closed.contains(finding.function)) continue;
    if (const std::optional<Blocker> blocker = BlockerOf(draft.sites(), finding.fences)) {
      const SourceLocation own = draft.input().instructions[draft.origin()[finding.instruction]].location;
      attempt.refusals.insert(FenceRefusal(draft.input(), blocker->location.value_or(own), blocker->reason));
      continue;
    }
    for (const Edit& edit : finding.fences) {
      const Edit in_input = {draft.origin()[edit.instruction], edit.change};
      std::vector<Edit>& tried = attempt.tried[finding.function];
      if (std::ranges::count(tried, in_input) > 0) continue;
      tried.push_back(in_input);
      edits.push_back(edit);
    }
  }
  return edits;
}

// Null if the function is the better for its fences.
const Finding* FaultAfterFences(const RepairedFaults& before, const RepairedFaults& after, uint32_t function) {
  const auto is_at_fault = [&](const Finding& finding) {
    if (finding.function != function || finding.severity < Severity::kWarning) return false;
    // Accesses that nothing orders may only now have been reached.
    if (kHandOffRules.Has(finding.rule)) return !finding.fences.empty() || !finding.edits.empty();
    return std::ranges::none_of(before.remaining, [&](const Finding& old) {
      return old.rule == finding.rule &&
             before.draft.origin()[old.instruction] == after.draft.origin()[finding.instruction];
    });
  };
  const auto found = std::ranges::find_if(after.remaining, is_at_fault);
  return found == after.remaining.end() ? nullptr : &*found;
}

std::string NoteOnFences(const Function& function, const std::vector<Edit>& edits) {
  size_t fences = 0;
  size_t scopes = 0;
  for (const Edit& edit : edits) {
    fences += edit.As<AddFence>() == nullptr ? 0 : 1;
    scopes += edit.As<SetCacheBits>() == nullptr ? 0 : 1;
  }
  return fmt::format("{} gets {}{}{}", Demangled(function.name), fences == 0 ? "" : Counted(fences, "new fence"),
                     fences == 0 || scopes == 0 ? "" : " and ", scopes == 0 ? "" : Counted(scopes, "wider scope"));
}

}  // namespace

RepairedFaults AddFences(RepairedFaults repaired, const std::function<RepairedFaults(const Draft&)>& pad) {
  const Program& input = repaired.draft.input();
  if (repaired.draft.program().functions.size() != input.functions.size()) return repaired;
  for (std::set<uint32_t> closed;;) {
    FenceAttempt attempt = {repaired};
    for (int round = 0; round < kMostRoundsOfFences; ++round) {
      const std::vector<Edit> edits = NewFences(attempt, closed);
      if (edits.empty()) break;
      Draft draft = attempt.repaired.draft;
      draft.Try(PlaceEdits(draft.sites(), edits));
      attempt.repaired = pad(draft);
    }
    const size_t closed_before = closed.size();
    for (const auto& [function, edits] : attempt.tried) {
      const Finding* fault = FaultAfterFences(repaired, attempt.repaired, function);
      if (fault == nullptr) continue;
      closed.insert(function);
      const uint32_t at = attempt.repaired.draft.origin()[fault->instruction];
      repaired.refusals.push_back(
          FenceRefusal(input, input.instructions[edits.front().instruction].location,
                       fmt::format("{} would then be reported at {}", RuleName(fault->rule), PlaceName(input, at))));
    }
    if (closed.size() > closed_before) continue;
    repaired.draft = std::move(attempt.repaired.draft);
    repaired.remaining = std::move(attempt.repaired.remaining);
    repaired.refusals.insert(repaired.refusals.end(), attempt.refusals.begin(), attempt.refusals.end());
    for (const auto& [function, edits] : attempt.tried)
      repaired.notes.push_back(NoteOnFences(input.functions[function], edits));
    return repaired;
  }
}

}  // namespace wavecnt::inline driver
