#include "verifier/perf/shared_code.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <tuple>

#include "analysis/functions.h"
#include "support/disjoint_sets.h"
#include "verifier/perf/advice.h"
#include "verifier/perf/unseen_users.h"

namespace wavecnt::inline verifier {
namespace {

void DropEditsOfSharedCode(const Program& program, Findings& findings) {
  std::vector<uint32_t> users(program.instructions.size());
  for (const Function& function : program.functions) {
    for (const Block& block : function.blocks) {
      for (uint32_t at = block.begin; at < block.end; ++at) ++users[at];
    }
  }
  const std::vector<bool> has_unseen_user = ReachedByUnseenUsers(program, users);
  const auto is_shared = [&](const Edit& edit) {
    return users[edit.instruction] > 1 || has_unseen_user[edit.instruction];
  };
  std::erase_if(findings, [&](const Finding& finding) {
    return finding.Loosens() && std::ranges::any_of(finding.edits, is_shared);
  });
}

// A macro may also be used in text that another setting assembles, and a preload header must keep its length.
void DropEditsForUnseenUses(const Program& program, Findings& findings) {
  std::map<uint64_t, uint64_t> headers;  // By their ends.
  for (const Function& function : program.functions) {
    if (const std::optional<uint64_t> end = EndOfPreloadHeader(program, function))
      headers[*end] = program.instructions[function.entry()].address;
  }
  const auto has_unseen_use = [&](const Edit& edit) {
    const Instruction& instruction = program.instructions[edit.instruction];
    const auto header = headers.upper_bound(instruction.address);
    return (header != headers.end() && header->second <= instruction.address) ||
           (edit.Loosens() && program.sources->has_variance && instruction.location.expansion != 0);
  };
  std::erase_if(findings, [&](const Finding& finding) {
    return finding.Loosens() && std::ranges::any_of(finding.edits, has_unseen_use);
  });
}

bool MovesWaits(const Finding& finding) {
  return finding.rule != Rule::kRedundantNop && finding.rule != Rule::kRedundantDelayAlu;
}

// The plans for two loops, one within the other, each count on waits that the other may loosen.
bool AnyOverlap(const Findings& group) {
  std::vector<std::pair<uint32_t, uint32_t>> spans;
  for (const Finding& finding : group) {
    const auto [first, last] = std::ranges::minmax(finding.edits, {}, &Edit::instruction);
    spans.emplace_back(first.instruction, last.instruction);
  }
  std::ranges::sort(spans);
  return std::ranges::adjacent_find(spans, [](auto a, auto b) { return b.first < a.second; }) != spans.end();
}

class ExpansionMerger {
 public:
  ExpansionMerger(const Program& program, const Selection& rules) : program_(program), rules_(rules) {
    for (uint32_t at = 0; at < program.instructions.size(); ++at) {
      const Instruction& instruction = program.instructions[at];
      const bool may_repeat = instruction.location.expansion != 0 || instruction.location.file != 0;
      if (may_repeat && !instruction.inside_data && !instruction.is_fill) ++expansions_[LineOf(at)];
    }
  }

  Findings Merge(Findings findings) {
    for (uint32_t index = 0; index < findings.size(); ++index) {
      for (const Edit& edit : findings[index].edits) {
        if (IsShared(edit)) Request(findings, index, edit);
      }
    }
    DisjointSets together;
    for (const auto& [part, requests] : requests_) {
      for (size_t index = 1; IsAgreed(part) && index < requests.findings.size(); ++index)
        together.Unite(requests.findings.front(), requests.findings[index]);
    }
    Findings merged;
    std::map<uint32_t, Findings> groups;
    for (uint32_t index = 0; index < findings.size(); ++index) {
      const bool is_shared = std::ranges::any_of(findings[index].edits, [&](const Edit& e) { return IsShared(e); });
      (is_shared ? groups[together.Find(index)] : merged).push_back(std::move(findings[index]));
    }
    for (const auto& [first, group] : groups) {
      std::optional<Finding> one = MovesWaits(group.front()) ? MergeMoves(group) : MergeAlike(group);
      if (one) merged.push_back(*std::move(one));
    }
    return merged;
  }

 private:
  // A line, the counter on it, and the kind of change.
  using LinePart = std::tuple<uint64_t, Counter, Rule>;

  struct PartRequests {
    std::vector<uint32_t> findings;
    std::set<uint32_t> expansions;
    int least_limit = Waits::kNone;
    int loosest_now = -1;  // A parameter may give each expansion a count of its own.
    bool differ = false;
  };

  uint64_t LineOf(uint32_t at) const {
    const SourceLocation location = program_.instructions[at].location;
    return uint64_t{location.file} << 32 | location.offset;
  }

  bool IsShared(const Edit& edit) const {
    const auto found = edit.Loosens() ? expansions_.find(LineOf(edit.instruction)) : expansions_.end();
    return found != expansions_.end() && found->second > 1;
  }

  LinePart PartOf(const Finding& finding, const Edit& edit) const {
    const Rule kind = finding.rule == Rule::kRedundantWait ? Rule::kExcessiveWait : finding.rule;
    return {LineOf(edit.instruction), TunedCounter(finding), kind};
  }

  void Request(const Findings& findings, uint32_t index, const Edit& edit) {
    PartRequests& requests = requests_[PartOf(findings[index], edit)];
    requests.findings.push_back(index);
    requests.expansions.insert(edit.instruction);
    if (const auto* threshold = edit.As<SetThreshold>()) {
      requests.least_limit = std::min(requests.least_limit, threshold->limit);
      requests.loosest_now = std::max(requests.loosest_now, program_.op(edit.instruction).waits[threshold->counter]);
    } else if (!std::ranges::equal(findings[index].edits, findings[requests.findings.front()].edits, {}, &Edit::change,
                                   &Edit::change)) {
      requests.differ = true;
    }
  }

  bool IsAgreed(const LinePart& part) const {
    const PartRequests& requests = requests_.at(part);
    return !requests.differ && requests.least_limit > requests.loosest_now &&
           requests.expansions.size() == expansions_.at(std::get<0>(part));
  }

  // Of a nop or a delay.
  std::optional<Finding> MergeAlike(const Findings& group) const {
    Finding merged = group.front();
    if (!IsAgreed(PartOf(merged, merged.edits.front()))) return std::nullopt;
    for (const Finding& other : std::span(group).subspan(1))
      merged.edits.insert(merged.edits.end(), other.edits.begin(), other.edits.end());
    return merged;
  }

  // Whatever the moves add stays, so each expansion waits at least as it asked to.
  std::vector<Edit> AgreedEdits(const Finding& finding) const {
    std::vector<Edit> agreed;
    for (Edit edit : finding.edits) {
      if (IsShared(edit)) {
        if (!IsAgreed(PartOf(finding, edit))) continue;
        std::get<SetThreshold>(edit.change).limit = requests_.at(PartOf(finding, edit)).least_limit;
      }
      agreed.push_back(std::move(edit));
    }
    return agreed;
  }

  std::optional<Finding> MergeMoves(const Findings& group) const {
    Finding merged = group.front();
    const bool needs_flush = merged.rule == Rule::kLoopWait;
    if (needs_flush && AnyOverlap(group)) return std::nullopt;
    Move move = {TunedCounter(merged), {}};
    merged.edits.clear();
    for (const Finding& finding : group) {
      const std::vector<Edit> agreed = AgreedEdits(finding);
      merged.edits.insert(merged.edits.end(), agreed.begin(), agreed.end());
      // The flush comes first, and the message leaves it to the note.
      move.edits.insert(move.edits.end(), agreed.begin() + (needs_flush ? 1 : 0), agreed.end());
    }
    const auto head = std::ranges::find_if(move.edits, [&](const Edit& edit) {
      return edit.Loosens() && (!needs_flush || edit.instruction == merged.instruction);
    });
    if (head == move.edits.end()) return std::nullopt;
    std::rotate(move.edits.begin(), head, head + 1);
    merged.instruction = move.wait();
    merged.message = needs_flush ? AdviceForLoop(program_, move) : Advice(program_, move);
    if (!needs_flush) merged.rule = RuleOfMove(move);
    return rules_.Has(merged.rule) ? std::optional(std::move(merged)) : std::nullopt;
  }

  const Program& program_;
  const Selection& rules_;
  absl::flat_hash_map<uint64_t, size_t> expansions_;  // How many each line has.
  std::map<LinePart, PartRequests> requests_;
};

}  // namespace

Findings SuitedToEveryUse(const Program& program, const Selection& rules, Findings findings) {
  DropEditsOfSharedCode(program, findings);
  DropEditsForUnseenUses(program, findings);
  return ExpansionMerger(program, rules).Merge(std::move(findings));
}

}  // namespace wavecnt::inline verifier
