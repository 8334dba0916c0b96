#include "analysis/post_dominators.h"

#include <algorithm>
#include <utility>

#include "analysis/graph.h"

namespace wavecnt::inline analysis {
namespace {

// The blocks in post-order of the reversed graph. A loop that never ends is given a way out, and joins `exits`.
std::vector<uint32_t> BackwardOrder(const std::vector<Block>& blocks, std::vector<bool>& exits) {
  const std::vector<std::vector<uint32_t>> predecessors = Predecessors(blocks);
  std::vector<uint32_t> order;
  std::vector<bool> seen(blocks.size());
  for (const bool must_end : {true, false}) {
    for (auto root = static_cast<uint32_t>(blocks.size()); root-- > 0;) {
      if (seen[root] || (must_end && !blocks[root].successors.empty())) continue;
      seen[root] = exits[root] = true;
      for (std::vector<std::pair<uint32_t, size_t>> stack = {{root, 0}}; !stack.empty();) {
        const auto [block, done] = stack.back();
        if (done == predecessors[block].size()) {
          order.push_back(block);
          stack.pop_back();
          continue;
        }
        ++stack.back().second;
        const uint32_t next = predecessors[block][done];
        if (!seen[next]) stack.emplace_back(next, 0);
        seen[next] = true;
      }
    }
  }
  return order;
}

}  // namespace

// Cooper, Harvey and Kennedy's iteration, on places in that order. The end comes after them all.
std::vector<uint32_t> PostDominators(const std::vector<Block>& blocks) {
  std::vector<bool> exits(blocks.size());
  const std::vector<uint32_t> order = BackwardOrder(blocks, exits);
  const auto end = static_cast<uint32_t>(order.size());
  std::vector<uint32_t> place(end);
  for (uint32_t index = 0; index < end; ++index) place[order[index]] = index;
  std::vector<uint32_t> parent(end, kNowhere);
  for (bool changed = true; changed;) {
    changed = false;
    for (uint32_t index = end; index-- > 0;) {
      uint32_t common = exits[order[index]] ? end : kNowhere;
      for (const Edge edge : blocks[order[index]].successors) {
        uint32_t other = place[edge.block];
        if (parent[other] == kNowhere) continue;
        if (common == kNowhere) common = other;
        while (common != other) {
          uint32_t& deeper = common < other ? common : other;
          deeper = parent[deeper];
        }
      }
      changed = std::exchange(parent[index], common) != common || changed;
    }
  }
  std::vector<uint32_t> nearest(end);
  for (uint32_t index = 0; index < end; ++index)
    nearest[order[index]] = parent[index] == end ? kNowhere : order[parent[index]];
  return nearest;
}

}  // namespace wavecnt::inline analysis
