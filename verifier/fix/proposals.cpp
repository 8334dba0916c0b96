#include "verifier/fix/proposals.h"

#include <algorithm>
#include <map>

namespace wavecnt::inline verifier {
namespace {

void AddSeries(const std::vector<const Finding*>& findings, size_t parts, Proposal::Series series,
               std::vector<Proposal>& proposals) {
  const size_t first = proposals.size();
  const size_t count = std::min(findings.size(), parts);
  proposals.resize(first + count, {{}, series});
  for (size_t index = 0; index < findings.size(); ++index)
    Append(proposals[first + index * count / findings.size()].edits, findings[index]->edits);
}

}  // namespace

std::vector<Proposal> Proposals(std::span<const Finding* const> findings, size_t parts) {
  std::map<Rule, Proposal> by_rule;
  std::vector<const Finding*> loops;
  std::vector<const Finding*> overlapping_loops;
  std::vector<const Finding*> moves;
  uint32_t free_from = 0;
  for (const Finding* finding : findings) {
    if (finding->rule == Rule::kExcessiveWait) moves.push_back(finding);
    if (finding->rule != Rule::kLoopWait) {
      Append(by_rule[finding->rule].edits, finding->edits);
      continue;
    }
    const auto [first, last] = std::ranges::minmax(finding->edits, {}, &Edit::instruction);
    if (first.instruction < free_from) {
      overlapping_loops.push_back(finding);
    } else {
      free_from = last.instruction + 1;
      loops.push_back(finding);
    }
  }
  std::vector<Proposal> proposals;
  AddSeries(loops, parts, Proposal::Series::kLoops, proposals);
  overlapping_loops.resize(std::min(overlapping_loops.size(), parts));
  AddSeries(overlapping_loops, parts, Proposal::Series::kNone, proposals);
  for (auto& [rule, proposal] : by_rule) proposals.push_back(std::move(proposal));
  if (moves.size() > 1 && parts > 1) AddSeries(moves, parts, Proposal::Series::kMoves, proposals);
  return proposals;
}

}  // namespace wavecnt::inline verifier
