#include "verifier/cures/way_cuts.h"

#include <algorithm>

#include "analysis/graph.h"
#include "verifier/cures/code_copies.h"

namespace wavecnt::inline verifier {
namespace {

// What comes after the cut starts as what follows one access. It grows backwards until a barrier can stand at each
// point where a path enters it, and it always holds all that follows any of its points.
class CutFinder {
 public:
  CutFinder(const PointGraph& graph, const WaveAgreement& agreement, uint32_t fork, std::vector<int> counts)
      : graph_(graph),
        agreement_(agreement),
        fork_(fork),
        join_(agreement.joins[fork]),
        counts_(std::move(counts)),
        predecessors_(Predecessors(graph.blocks())),
        is_after_(graph.size()) {}

  std::vector<CodePoint> Run(CodePoint from, CodePoint to) && {
    Add(to);
    for (uint32_t block = 0; block < graph_.blocks().size(); ++block) {
      const auto& successors = graph_.blocks()[block].successors;
      const bool is_last = successors.empty() || std::ranges::count(successors, join_, &Edge::block) > 0;
      if (is_last && block == fork_) return {};
      if (is_last && counts_[graph_.End(block)] >= 0) Add(graph_.End(block));
    }
    std::vector<CodePoint> cut;
    for (bool has_grown = true; has_grown;) {
      if (is_after_[from] || is_after_[graph_.End(fork_)]) return {};
      const size_t known = members_.size();
      cut.clear();
      for (size_t index = 0; index < members_.size();) {
        if (!Consider(members_[index++], cut)) return {};
      }
      has_grown = members_.size() > known;
    }
    const auto is_in_step = [&](CodePoint point) { return counts_[point] == counts_[cut.front()]; };
    return std::ranges::all_of(cut, is_in_step) ? cut : std::vector<CodePoint>();
  }

 private:
  void Add(CodePoint start) {
    for (std::vector<CodePoint> work = {start}; !work.empty();) {
      const CodePoint point = work.back();
      work.pop_back();
      if (is_after_[point] || graph_.BlockOf(point) == join_) continue;
      is_after_[point] = true;
      members_.push_back(point);
      graph_.ForEachNext(point, [&](CodePoint next) { work.push_back(next); });
    }
  }

  // Returns false if the cut would have to leave the ways of the fork.
  bool Consider(CodePoint point, std::vector<CodePoint>& cut) {
    const uint32_t block = graph_.BlockOf(point);
    std::vector<CodePoint> before;
    if (point != graph_.First(block)) before.push_back(point - 1);
    for (size_t index = 0; point == graph_.First(block) && index < predecessors_[block].size(); ++index)
      before.push_back(graph_.End(predecessors_[block][index]));
    const size_t inside = std::erase_if(before, [&](CodePoint other) { return is_after_[other]; });
    if (before.empty()) return true;
    const PointState& state = agreement_.points[point];
    if (inside == 0 && !graph_.IsEnd(point) && !state.is_masked && !state.has_signalled) {
      cut.push_back(point);
      return true;
    }
    for (const CodePoint other : before) {
      if (counts_[other] < 0) return false;
      Add(other);
    }
    return true;
  }

  const PointGraph& graph_;
  const WaveAgreement& agreement_;
  uint32_t fork_;
  uint32_t join_;
  std::vector<int> counts_;
  std::vector<std::vector<uint32_t>> predecessors_;
  std::vector<bool> is_after_;
  std::vector<CodePoint> members_;
};

}  // namespace

std::optional<std::vector<int>> CountBarriers(const PointGraph& graph, const WaveAgreement& agreement, uint32_t fork,
                                              const std::set<CodePoint>& added) {
  std::vector<int> counts(graph.size(), -1);
  std::set<int> totals;
  bool agree = true;
  counts[graph.End(fork)] = 0;
  for (std::vector<CodePoint> work = {graph.End(fork)}; agree && !work.empty();) {
    const CodePoint point = work.back();
    work.pop_back();
    const Operation* op = graph.OperationAt(point);
    const int count =
        counts[point] + (op != nullptr && op->ArrivesAtBarrier() ? 1 : 0) + (added.contains(point) ? 1 : 0);
    if (op == nullptr && graph.blocks()[graph.BlockOf(point)].successors.empty()) totals.insert(count);
    graph.ForEachNext(point, [&](CodePoint next) {
      if (graph.BlockOf(next) == agreement.joins[fork]) {
        totals.insert(count);
      } else if (counts[next] < 0) {
        counts[next] = count;
        work.push_back(next);
      } else {
        agree = agree && counts[next] == count;
      }
    });
  }
  return agree && totals.size() < 2 ? std::optional(std::move(counts)) : std::nullopt;
}

std::vector<CodePoint> CutAcrossWays(const PointGraph& graph, const WaveAgreement& agreement, uint32_t fork,
                                     CodePoint from, CodePoint to) {
  std::optional<std::vector<int>> counts = CountBarriers(graph, agreement, fork);
  if (!counts || (*counts)[from] < 0 || (*counts)[to] < 0) return {};
  return CutFinder(graph, agreement, fork, std::move(*counts)).Run(from, to);
}

}  // namespace wavecnt::inline verifier
