#include "verifier/cures/code_copies.h"

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <utility>

namespace wavecnt::inline verifier {
namespace {

class WayPairer {
 public:
  // With `pairs_accesses`, a stage also ends at a branch round accesses, so that a barrier can go among those.
  WayPairer(const PointGraph& graph, const WaveAgreement& agreement, const std::vector<bool>& is_lds_ahead,
            uint32_t fork, bool pairs_accesses)
      : graph_(graph),
        agreement_(agreement),
        is_lds_ahead_(is_lds_ahead),
        fork_(fork),
        pairs_accesses_(pairs_accesses),
        steps_left_(kMostVisitsOfPoint * static_cast<int64_t>(graph.size())) {}

  PairedWays Run() && {
    std::set<CodePoint> starts;
    graph_.ForEachNext(graph_.End(fork_), [&](CodePoint start) { starts.insert(start); });
    for (Queue(std::move(starts)); !waiting_.empty();) {
      const std::set<CodePoint> next = std::move(waiting_.back());
      waiting_.pop_back();
      if (!AddStage(next)) result_.unpaired.insert(result_.unpaired.end(), next.begin(), next.end());
    }
    return std::move(result_);
  }

 private:
  static constexpr int64_t kMostVisitsOfPoint = 32;
  static constexpr size_t kMostLegs = 64;

  enum class Ending : uint8_t { kDone, kJoin, kBarrier, kBranch, kSplit, kLost };

  void Queue(std::set<CodePoint> starts) {
    if (seen_.insert(starts).second) waiting_.push_back(std::move(starts));
  }

  const BranchArms& Arms(uint32_t block) {
    const auto [found, is_new] = arms_.try_emplace(block);
    if (is_new) found->second = ArmsOf(graph_, block, agreement_.joins[block]);
    return found->second;
  }

  // Nothing if the leg goes on where the branch's ways join.
  std::optional<Ending> PassBranch(uint32_t block, Leg& leg) {
    const BranchArms& arms = Arms(block);
    if (agreement_.may_part[block] && arms.has_barrier)
      return BranchesOnExec(LastOf(block)) ? Ending::kLost : Ending::kSplit;
    if (!agreement_.may_part[block] && (arms.has_barrier || (pairs_accesses_ && arms.has_access)))
      return Ending::kBranch;
    for (const uint32_t inner : arms.blocks) {
      result_.skipped.insert(inner);
      for (CodePoint point = graph_.First(inner); point <= graph_.End(inner); ++point) leg.push_back(point);
      steps_left_ -= graph_.End(inner) - graph_.First(inner);
    }
    return agreement_.joins[block] == kNowhere ? std::optional(Ending::kDone) : std::nullopt;
  }

  Ending Extend(Leg& leg, CodePoint point) {
    while (--steps_left_ > 0) {
      const uint32_t block = graph_.BlockOf(point);
      if (block == agreement_.joins[fork_]) return is_lds_ahead_[block] ? Ending::kJoin : Ending::kDone;
      leg.push_back(point);
      if (const Operation* op = graph_.OperationAt(point++)) {
        if (op->ArrivesAtBarrier()) return Ending::kBarrier;
        continue;
      }
      const auto& successors = graph_.blocks()[block].successors;
      if (successors.empty()) return Ending::kDone;
      if (const std::optional<Ending> ending = successors.size() > 1 ? PassBranch(block, leg) : std::nullopt)
        return *ending;
      point = graph_.First(successors.size() > 1 ? agreement_.joins[block] : successors.front().block);
    }
    return Ending::kLost;
  }

  const Operation& LastOf(uint32_t block) const { return graph_.program().op(graph_.blocks()[block].end - 1); }

  // The last instruction of its block that sets what a branch tests; null if there is none.
  const Operation* TestOf(uint32_t block) const {
    const RegisterRange flag = LastOf(block).Reads(kVccPair) ? kVccPair : Registers(kScc);
    for (uint32_t at = graph_.blocks()[block].end; at-- > graph_.blocks()[block].begin;) {
      if (graph_.program().op(at).Writes(flag)) return &graph_.program().op(at);
    }
    return nullptr;
  }

  // Whether the branches that end two blocks send their waves the same way. If both lead to barriers, the author must
  // have seen to that. Otherwise they must make the same test.
  bool AreAlike(uint32_t block, uint32_t other) {
    if (LastOf(block).condition != LastOf(other).condition ||
        !std::ranges::equal(graph_.blocks()[block].successors, graph_.blocks()[other].successors, {}, &Edge::taken,
                            &Edge::taken))
      return false;
    if (block == other || (Arms(block).has_barrier && Arms(other).has_barrier)) return true;
    const Operation* test = TestOf(block);
    const Operation* twin = TestOf(other);
    return test != nullptr && twin != nullptr && test->opcode == twin->opcode && test->operands == twin->operands &&
           test->constants == twin->constants;
  }

  // `ends` are the last points of the legs that go on. Returns whether those can be paired.
  bool GoOn(Ending ending, const std::set<CodePoint>& ends) {
    if (ending != Ending::kBarrier && ending != Ending::kBranch) return ending != Ending::kLost;
    const uint32_t first = graph_.BlockOf(*ends.begin());
    std::vector<std::set<CodePoint>> next(ending == Ending::kBranch ? graph_.blocks()[first].successors.size() : 1);
    for (const CodePoint end : ends) {
      if (ending == Ending::kBranch && !AreAlike(first, graph_.BlockOf(end))) return false;
      size_t way = 0;
      graph_.ForEachNext(end, [&](CodePoint start) { next[way++].insert(start); });
    }
    for (std::set<CodePoint>& starts : next) Queue(std::move(starts));
    return true;
  }

  bool AddStage(const std::set<CodePoint>& starts) {
    std::vector<std::pair<Leg, CodePoint>> open;
    open.reserve(starts.size());
    for (const CodePoint start : starts) open.emplace_back(Leg(), start);
    CopyStage stage;
    Ending common = Ending::kDone;  // A wave that has ended is not waited for.
    std::set<CodePoint> ends;
    while (!open.empty()) {
      if (open.size() + stage.size() > kMostLegs) return false;
      Leg leg = std::move(open.back().first);
      const Ending ending = Extend(leg, open.back().second);
      open.pop_back();
      if (ending == Ending::kSplit) {
        graph_.ForEachNext(leg.back(), [&](CodePoint start) { open.emplace_back(leg, start); });
        continue;
      }
      if (ending != Ending::kDone && common != Ending::kDone && ending != common) return false;
      if (ending != Ending::kDone) common = ending;
      if (ending == Ending::kBarrier || ending == Ending::kBranch) ends.insert(leg.back());
      stage.push_back(std::move(leg));
    }
    if (!GoOn(common, ends)) return false;
    result_.stages.push_back(std::move(stage));
    return true;
  }

  const PointGraph& graph_;
  const WaveAgreement& agreement_;
  const std::vector<bool>& is_lds_ahead_;
  uint32_t fork_;
  bool pairs_accesses_;
  int64_t steps_left_;
  std::map<uint32_t, BranchArms> arms_;
  std::set<std::set<CodePoint>> seen_;
  std::vector<std::set<CodePoint>> waiting_;
  PairedWays result_;
};

// Reads, writes and direct loads. Copies of a loop often mix the three in other ways.
using AccessTally = std::array<int, 3>;

std::optional<size_t> SortOfAccess(const PointGraph& graph, CodePoint point) {
  const Operation* op = graph.OperationAt(point);
  if (op == nullptr || !AccessesLds(*op)) return std::nullopt;
  if (op->traits.HasAny({Trait::kLoadsToLds, Trait::kStoresFromLds})) return 2;
  return op->traits.HasAny({Trait::kStore, Trait::kAtomic}) ? 1 : 0;
}

// Before each point of the leg, and last of them all.
std::vector<AccessTally> TalliesAlong(const PointGraph& graph, const Leg& leg) {
  std::vector<AccessTally> tallies(leg.size() + 1);
  for (size_t index = 0; index < leg.size(); ++index) {
    tallies[index + 1] = tallies[index];
    if (const std::optional<size_t> sort = SortOfAccess(graph, leg[index])) ++tallies[index + 1][*sort];
  }
  return tallies;
}

}  // namespace

bool AccessesLds(const Operation& op) {
  return op.traits.HasAny({Trait::kTouchesLds, Trait::kLoadsToLds, Trait::kStoresFromLds, Trait::kReadsLdsDirect}) ||
         op.events.Has(Event::kFlatLds);
}

BranchArms ArmsOf(const PointGraph& graph, uint32_t fork, uint32_t join) {
  BranchArms arms = {BlocksBeforeJoin(graph.blocks(), fork, join)};
  for (const uint32_t block : arms.blocks) {
    for (uint32_t at = graph.blocks()[block].begin; at < graph.blocks()[block].end; ++at) {
      arms.has_barrier = arms.has_barrier || graph.program().op(at).ArrivesAtBarrier();
      arms.has_access = arms.has_access || AccessesLds(graph.program().op(at));
      if (arms.has_barrier && arms.has_access) return arms;
    }
  }
  return arms;
}

PairedWays PairWays(const PointGraph& graph, const WaveAgreement& agreement, const std::vector<bool>& is_lds_ahead,
                    uint32_t fork) {
  PairedWays ways = WayPairer(graph, agreement, is_lds_ahead, fork, true).Run();
  return ways.unpaired.empty() ? std::move(ways) : WayPairer(graph, agreement, is_lds_ahead, fork, false).Run();
}

void CodeCopies::Add(CopyStage stage) {
  for (const Leg& leg : stage) {
    uint32_t block = kNowhere;
    for (const CodePoint point : leg) {
      if (graph_.BlockOf(point) == block) continue;
      block = graph_.BlockOf(point);
      stages_by_block_[block].insert(stages_.size());
    }
  }
  stages_.push_back(std::move(stage));
}

template <typename Visit>
void CodeCopies::ForEachLegBeside(CodePoint point, const Visit& visit) const {
  const auto has_point = [&](const Leg& leg) { return std::ranges::find(leg, point) != leg.end(); };
  for (const size_t index : stages_by_block_[graph_.BlockOf(point)]) {
    const auto own = std::ranges::find_if(stages_[index], has_point);
    if (own == stages_[index].end()) continue;
    const auto position = static_cast<size_t>(std::ranges::find(*own, point) - own->begin());
    for (const Leg& other : stages_[index]) {
      if (!has_point(other)) visit(*own, position, other);
    }
  }
}

std::vector<CodePoint> CodeCopies::TwinsOf(CodePoint point) const {
  std::set<CodePoint> twins;
  const std::optional<size_t> sort = SortOfAccess(graph_, point);
  ForEachLegBeside(point, [&](const Leg& own, size_t position, const Leg& other) {
    if (!sort) {
      const Operation* last = other.empty() ? nullptr : graph_.OperationAt(other.back());
      if (last != nullptr && last->ArrivesAtBarrier()) twins.insert(other.back());
      return;
    }
    const std::vector<AccessTally> ours = TalliesAlong(graph_, own);
    const std::vector<AccessTally> theirs = TalliesAlong(graph_, other);
    if (ours.back() != theirs.back()) return;
    size_t index = 0;
    while (theirs[index + 1][*sort] <= ours[position][*sort]) ++index;
    twins.insert(other[index]);
  });
  return {twins.begin(), twins.end()};
}

std::vector<CodePoint> CodeCopies::PartnersOf(CodePoint point, const std::set<CodePoint>& chosen,
                                              const std::function<bool(CodePoint)>& is_place) const {
  std::vector<CodePoint> partners;
  const auto is_taken = [&](CodePoint other) {
    return chosen.contains(other) || std::ranges::count(partners, other) > 0;
  };
  ForEachLegBeside(point, [&](const Leg& own, size_t position, const Leg& other) {
    if (std::ranges::any_of(other, is_taken)) return;
    const std::vector<AccessTally> ours = TalliesAlong(graph_, own);
    const std::vector<AccessTally> theirs = TalliesAlong(graph_, other);
    const bool is_copy = ours.back() == theirs.back();
    // A barrier that opens its leg gets a partner that does so too. Any other stands as late as it can.
    const bool opens = position == 0;
    CodePoint partner = kNowhere;
    for (size_t index = 0; index < other.size() && (!opens || partner == kNowhere); ++index) {
      if ((!is_copy || theirs[index] == ours[position]) && is_place(other[index])) partner = other[index];
    }
    if (partner != kNowhere) partners.push_back(partner);
  });
  return partners;
}

bool CodeCopies::AreBalanced(const std::set<CodePoint>& chosen) const {
  std::set<size_t> touched;
  for (const CodePoint point : chosen) {
    const std::set<size_t>& own = stages_by_block_[graph_.BlockOf(point)];
    touched.insert(own.begin(), own.end());
  }
  const auto count = [&](const Leg& leg) {
    return std::ranges::count_if(leg, [&](CodePoint point) { return chosen.contains(point); });
  };
  return std::ranges::all_of(touched, [&](size_t index) {
    const auto first = count(stages_[index].front());
    return std::ranges::all_of(stages_[index], [&](const Leg& leg) { return count(leg) == first; });
  });
}

}  // namespace wavecnt::inline verifier
