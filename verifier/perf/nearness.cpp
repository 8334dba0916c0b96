#include "verifier/perf/nearness.h"

#include <numeric>
#include <vector>

#include "analysis/graph.h"

namespace wavecnt::inline verifier {
namespace {

// `next` has the blocks that follow each in the direction of the walk.
std::set<uint32_t> Spread(const std::vector<Block>& blocks, const std::vector<std::vector<uint32_t>>& next,
                          bool is_backwards, uint32_t reach, const std::function<bool(uint32_t)>& is_marked) {
  std::set<uint32_t> near;
  std::vector<uint32_t> left_on_entry(blocks.size());
  std::vector<uint32_t> work(blocks.size());
  std::iota(work.begin(), work.end(), 0);
  while (!work.empty()) {
    const uint32_t index = work.back();
    const Block& block = blocks[index];
    work.pop_back();
    uint32_t left = left_on_entry[index];
    for (uint32_t step = 0; step < block.end - block.begin; ++step) {
      const uint32_t at = is_backwards ? block.end - 1 - step : block.begin + step;
      if (is_marked(at)) left = reach + 1;
      if (left == 0) continue;
      near.insert(at);
      --left;
    }
    for (const uint32_t other : next[index]) {
      if (left <= left_on_entry[other]) continue;
      left_on_entry[other] = left;
      work.push_back(other);
    }
  }
  return near;
}

}  // namespace

std::set<uint32_t> InstructionsBefore(const Function& function, uint32_t reach,
                                      const std::function<bool(uint32_t)>& is_marked) {
  return Spread(function.blocks, Predecessors(function.blocks), true, reach, is_marked);
}

std::set<uint32_t> InstructionsAfter(const Function& function, uint32_t reach,
                                     const std::function<bool(uint32_t)>& is_marked) {
  std::vector<std::vector<uint32_t>> successors(function.blocks.size());
  for (size_t index = 0; index < successors.size(); ++index) {
    for (const Edge edge : function.blocks[index].successors) successors[index].push_back(edge.block);
  }
  return Spread(function.blocks, successors, false, reach, is_marked);
}

}  // namespace wavecnt::inline verifier
