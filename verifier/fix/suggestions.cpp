#include "verifier/fix/suggestions.h"

#include <algorithm>

#include "verifier/fix/placement.h"

namespace wavecnt::inline verifier {

const Suggestion& Suggester::Suggest(const Finding& finding) {
  if (!sites_.IsShared(finding.instruction) || finding.Loosens()) return last_ = Make(finding);
  // The findings of a macro's line are many, and most ask for the same.
  const auto key = std::pair(sites_.Of(Anchored(sites_, finding.edits.front()).instruction),
                             SpellAdditions(program_.target.family(), finding.edits));
  const auto found = shared_.find(key);
  return found != shared_.end() ? found->second : shared_.emplace(key, Make(finding)).first->second;
}

Suggestion Suggester::Make(const Finding& finding) {
  const bool is_text = program_.sources->format == Sources::Format::kAssembly;
  const std::optional<Blocker> blocker = is_text ? BlockerOf(sites_, finding.edits) : std::nullopt;
  if (blocker && finding.Loosens()) return {{&sites_}, false, std::nullopt};
  Suggestion suggestion = {PlaceEdits(sites_, finding.edits), is_text && !blocker, blocker};
  const Distance* crossed = suggestion.is_safe ? CrossedBy(suggestion.patch) : nullptr;
  if (crossed == nullptr) return suggestion;

  suggestion.is_safe = false;
  suggestion.blocker = crossed->blocker;
  if (!crossed->is_known) return suggestion;
  suggestion.blocker->reason = finding.Loosens()
                                   ? "this counts bytes across the edit, so its number may have to change too"
                                   : "this counts bytes across the edit; fix-waits checks that it stays right";
  return suggestion;
}

const Distance* Suggester::CrossedBy(const Patch& patch) {
  if (!constraints_) {
    constraints_.emplace(program_);
    // From the left, so that each instruction is visited once. Those that are not known come first.
    for (const bool known : {false, true}) {
      std::vector<std::tuple<uint32_t, uint32_t, const Distance*>> spans;
      for (const Distance& distance : constraints_->distances) {
        const auto [first, end] = InstructionsIn(program_, WithAlignments(program_, distance));
        if (distance.is_known == known)
          spans.emplace_back(known ? first : InstructionsIn(program_, distance).first, end, &distance);
      }
      std::ranges::sort(spans);
      uint32_t at = 0;
      for (const auto& [first, end, distance] : spans) {
        for (at = std::max(at, first); at < end; ++at) crossed_.emplace(sites_.Of(at), distance);
      }
    }
  }
  const Distance* worst = nullptr;
  for (const auto& [site, change] : patch.changes) {
    const auto found = crossed_.find(site);
    if (change.Resizes() && found != crossed_.end() && (worst == nullptr || worst->is_known)) worst = found->second;
  }
  return worst;
}

}  // namespace wavecnt::inline verifier
