#include "analysis/loops.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "analysis/graph.h"

namespace wavecnt::inline analysis {
namespace {

// The header of the innermost loop that holds the block, which may be that block.
uint32_t HeaderAround(const LoopNest& nest, uint32_t block) {
  return nest.height[block] > 0 ? block : nest.enclosing[block];
}

// Whether the outer loop can neither end nor go round except through the inner one.
bool OnlyLeadsInto(const std::vector<Block>& blocks, const LoopNest& nest, uint32_t outer, uint32_t inner) {
  absl::flat_hash_set<uint32_t> before_inner = {outer};
  for (uint32_t block = outer; block <= nest.last_latch[outer]; ++block) {
    if (HeaderAround(nest, block) != outer) continue;
    const bool is_before = before_inner.contains(block);
    for (const Edge edge : blocks[block].successors) {
      if (edge.block == inner) continue;
      if (HeaderAround(nest, edge.block) != outer || (is_before && edge.block == outer)) return false;
      if (is_before) before_inner.insert(edge.block);
    }
  }
  return true;
}

bool LeavesBoth(const std::vector<Block>& blocks, const LoopNest& nest, uint32_t outer, uint32_t inner) {
  const auto is_outside = [&](Edge edge) {
    uint32_t header = HeaderAround(nest, edge.block);
    while (header != kNowhere && header > outer) header = nest.enclosing[header];
    return header != outer;
  };
  for (uint32_t block = inner; block <= nest.last_latch[inner]; ++block) {
    if (HeaderAround(nest, block) == inner && std::ranges::any_of(blocks[block].successors, is_outside)) return true;
  }
  return false;
}

// A compiler may give a loop with two ways round a header for each, so that it looks like one loop in another. The
// outer one then has no exit of its own. This joins the two, and gives for each header the block that every way round
// passes.
std::vector<uint32_t> JoinWaysRound(const std::vector<Block>& blocks, LoopNest& nest) {
  std::vector<uint32_t> passed(blocks.size());
  std::iota(passed.begin(), passed.end(), 0);
  for (auto inner = static_cast<uint32_t>(blocks.size()); inner-- > 0;) {
    const uint32_t outer = nest.enclosing[inner];
    if (nest.height[inner] == 0 || outer == kNowhere || !OnlyLeadsInto(blocks, nest, outer, inner) ||
        !LeavesBoth(blocks, nest, outer, inner))
      continue;
    std::ranges::replace(nest.enclosing, inner, outer);
    nest.height[inner] = 0;
    nest.last_latch[outer] = std::max(nest.last_latch[outer], nest.last_latch[inner]);
    passed[outer] = passed[inner];
  }
  return passed;
}

}  // namespace

// Headers are taken innermost first, and each loop is collapsed into its header once it has been found.
LoopNest::LoopNest(const std::vector<Block>& blocks)
    : enclosing(blocks.size(), kNowhere),
      last_latch(blocks.size(), kNowhere),
      preheader(blocks.size(), kNowhere),
      height(blocks.size()) {
  const auto count = static_cast<uint32_t>(blocks.size());
  const std::vector<std::vector<uint32_t>> predecessors = Predecessors(blocks);
  // By header, the blocks that lead into its loop past it. A loop around that one may hold them.
  std::vector<std::vector<uint32_t>> side_entries(count);
  std::vector<uint32_t> collapsed(count);
  std::iota(collapsed.begin(), collapsed.end(), 0);
  const auto find = [&](uint32_t block) {
    while (collapsed[block] != block) block = collapsed[block] = collapsed[collapsed[block]];
    return block;
  };

  for (uint32_t header = count; header-- > 0;) {
    std::vector<uint32_t> work;
    for (const uint32_t latch : predecessors[header]) {
      if (latch >= header) work.push_back(latch);
    }
    if (work.empty()) continue;
    last_latch[header] = work.back();
    if (predecessors[header].size() == work.size() + 1) preheader[header] = predecessors[header].front();
    height[header] = 1;
    while (!work.empty()) {
      const uint32_t block = find(work.back());
      work.pop_back();
      if (block < header) side_entries[header].push_back(block);
      if (block <= header) continue;
      enclosing[block] = collapsed[block] = header;
      height[header] = std::max(height[header], height[block] + 1);
      work.insert(work.end(), predecessors[block].begin(), predecessors[block].end());
      work.insert(work.end(), side_entries[block].begin(), side_entries[block].end());
    }
  }
}

Loops::Loops(const Program& program)
    : innermost_(program.instructions.size(), kNowhere), exits_(program.instructions.size()) {
  std::vector<std::vector<uint32_t>> loop_of_block;
  loop_of_block.reserve(program.functions.size());
  for (const Function& function : program.functions) loop_of_block.push_back(AddFunction(function));
  Number();
  for (size_t index = 0; index < program.functions.size(); ++index)
    AddExits(program, program.functions[index], loop_of_block[index]);
}

// A loop comes after its parent.
void Loops::Number() {
  count_.assign(loops_.size(), 1);
  for (size_t loop = loops_.size(); loop-- > 0;) {
    if (loops_[loop].parent != kNowhere) count_[loops_[loop].parent] += count_[loop];
  }
  std::vector<uint32_t> next_child(loops_.size());
  uint32_t next_root = 0;
  for (size_t loop = 0; loop < loops_.size(); ++loop) {
    uint32_t& next = loops_[loop].parent == kNowhere ? next_root : next_child[loops_[loop].parent];
    first_.push_back(next);
    next += count_[loop];
    next_child[loop] = first_[loop] + 1;
  }
}

// Code that several callers share keeps the loops of the first.
std::vector<uint32_t> Loops::AddFunction(const Function& function) {
  LoopNest nest(function.blocks);
  const std::vector<uint32_t> passed = JoinWaysRound(function.blocks, nest);
  std::vector<uint32_t> loop_of(function.blocks.size(), kNowhere);
  for (size_t index = 0; index < function.blocks.size(); ++index) {
    const Block& block = function.blocks[index];
    const uint32_t outer = nest.enclosing[index] == kNowhere ? kNowhere : loop_of[nest.enclosing[index]];
    const uint32_t known = innermost_[block.begin];
    const uint32_t header = function.blocks[passed[index]].begin;
    loop_of[index] = outer;
    if (nest.height[index] > 0 && known != kNowhere && loops_[known].header == header) {
      loop_of[index] = known;
    } else if (nest.height[index] > 0) {
      loop_of[index] = static_cast<uint32_t>(loops_.size());
      loops_.push_back({.header = header, .parent = outer, .depth = outer == kNowhere ? 1 : loops_[outer].depth + 1});
      if (outer != kNowhere) loops_[outer].is_innermost = false;
    }
    if (known == kNowhere) std::fill(&innermost_[block.begin], &innermost_[block.end - 1] + 1, loop_of[index]);
  }
  return loop_of;
}

void Loops::AddExits(const Program& program, const Function& function, const std::vector<uint32_t>& loop_of) {
  for (size_t index = 0; index < function.blocks.size(); ++index) {
    const Block& block = function.blocks[index];
    const uint32_t loop = loop_of[index];
    if (loop == kNowhere || loop != innermost_[block.end - 1]) continue;
    // A branch at the very end of a fragment has one edge, and leaves by the other.
    std::array<bool, 2> stays = {false, false};
    for (const Edge edge : block.successors) stays[edge.taken ? 1 : 0] = IsWithin(loop_of[edge.block], loop);
    if (stays[0] == stays[1] || program.instructions[block.end - 1].transfer != Transfer::kConditional) continue;
    exits_[block.end - 1] = {loop, stays[0]};
    loops_[loop].main_exit = block.end - 1;
  }
}

}  // namespace wavecnt::inline analysis
