#include "emulator/waves/loop_progress.h"

#include <algorithm>
#include <set>
#include <utility>

#include "analysis/loops.h"

namespace wavecnt::inline emulator {

LoopProgress::LoopProgress(const Function* kernel, size_t waves) : iterations_(waves), has_lapped_(waves) {
  if (kernel == nullptr) return;
  const std::vector<Block>& blocks = kernel->blocks;
  const auto [first, end] = kernel->Extent();
  first_ = first;
  block_at_.assign(end - first, kNowhere);
  const LoopNest nest(blocks);
  std::vector<bool> is_taken(block_at_.size());
  blocks_.reserve(blocks.size());
  for (uint32_t block = 0; block < blocks.size(); ++block) {
    const uint32_t outer = nest.enclosing[block] < block ? nest.enclosing[block] : kNowhere;
    blocks_.push_back({0, nest.last_latch[block] == kNowhere ? kNowhere : blocks[block].begin, outer,
                       outer == kNowhere ? 0 : blocks_[outer].depth + 1});
    // A subroutine has a block for each caller, and so no one place in the order.
    for (uint32_t at = blocks[block].begin - first_; at < blocks[block].end - first_; ++at) {
      block_at_[at] = is_taken[at] ? kNowhere : block;
      is_taken[at] = true;
    }
  }
  Rank(blocks);
}

// Each block comes after all that lead to it within an iteration, and otherwise by its address.
void LoopProgress::Rank(const std::vector<Block>& blocks) {
  std::vector<int> unranked_before(blocks.size());
  for (uint32_t block = 0; block < blocks.size(); ++block) {
    for (const Edge edge : blocks[block].successors) unranked_before[edge.block] += edge.block > block ? 1 : 0;
  }
  std::set<std::pair<uint32_t, uint32_t>> ready = {{blocks.front().begin, 0}};
  for (uint32_t rank = 0; !ready.empty(); ++rank) {
    const uint32_t block = ready.extract(ready.begin()).value().second;
    blocks_[block].rank = rank;
    for (const Edge edge : blocks[block].successors) {
      if (edge.block > block && --unranked_before[edge.block] == 0) ready.emplace(blocks[edge.block].begin, edge.block);
    }
  }
}

void LoopProgress::Start() {
  for (std::vector<uint32_t>& own : iterations_) own.assign(blocks_.size(), 0);
  has_lapped_.assign(has_lapped_.size(), false);
}

void LoopProgress::EnterHeader(size_t wave, uint32_t from, uint32_t header) {
  uint32_t block = BlockAt(from);
  while (block != kNowhere && block != header) block = blocks_[block].outer;
  iterations_[wave][header] = block == header ? iterations_[wave][header] + 1 : 0;
  has_lapped_[wave] = true;
}

bool LoopProgress::TakeLap(size_t wave) {
  const bool has_lapped = has_lapped_[wave];
  has_lapped_[wave] = false;
  return has_lapped;
}

// Both climb out of their loops until they meet. The last difference on the way is the outermost, and decides.
bool LoopProgress::IsBehind(Position one, Position other) const {
  uint32_t own = BlockAt(one.at);
  uint32_t theirs = BlockAt(other.at);
  bool is_behind = one.at < other.at;
  while (own != kNowhere || theirs != kNowhere) {
    if (own == theirs) {
      const uint32_t own_count = iterations_[one.wave][own];
      const uint32_t their_count = iterations_[other.wave][own];
      if (own_count != their_count) is_behind = own_count < their_count;
      own = theirs = blocks_[own].outer;
      continue;
    }
    is_behind = blocks_[own].rank < blocks_[theirs].rank;
    const int own_depth = blocks_[own].depth;
    const int their_depth = blocks_[theirs].depth;
    if (own_depth >= their_depth) own = blocks_[own].outer;
    if (their_depth >= own_depth) theirs = blocks_[theirs].outer;
  }
  return is_behind;
}

}  // namespace wavecnt::inline emulator
