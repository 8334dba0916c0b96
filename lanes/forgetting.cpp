// Drops the values that no wave holds any more, so that a long run takes no more memory than a short one.
#include <algorithm>
#include <utility>

#include "lanes/values.h"

namespace wavecnt::inline lanes {
namespace {

using Kind = Node::Kind;

// A loop that folds each new value into a sum would keep them all. Past this many steps, a term becomes an input.
constexpr int kLongestChain = 48;

}  // namespace

void WaveValues::Register(Word word) {
  const Node& node = (*this)[word];
  if (node.kind == Kind::kVector) {
    by_lanes_.emplace(&vectors_[node.lanes], word);
  } else if (node.kind == Kind::kInput) {
    if (node.source != Source::kMerged)
      made_.emplace(Key(node.kind, static_cast<uint8_t>(node.source), node.parts), word);
  } else {
    made_.emplace(Key(node.kind, node.kind == Kind::kTerm ? static_cast<uint8_t>(node.primitive) : 0, node.parts),
                  word);
  }
}

// A node's parts are older than it is, so one pass in each direction is enough.
void WaveValues::Keep(std::span<Word* const> words) {
  std::vector<int> chains(nodes_.size());
  for (size_t index = 0; index < nodes_.size(); ++index) {
    Node& node = nodes_[index];
    for (const Word part : node.parts) {
      if (!part.is_number()) chains[index] = std::max(chains[index], chains[part.bits] + 1);
    }
    if (chains[index] <= kLongestChain || node.kind > Kind::kTerm) continue;
    node = {.source = Source::kMerged, .agreement = node.agreement, .bits = node.bits};
    chains[index] = 0;
  }
  std::vector<bool> is_held(nodes_.size());
  const auto hold = [&](Word word) {
    if (!word.is_number()) is_held[word.bits] = true;
  };
  hold(unknown_);
  hold(lane_numbers_);
  for (const Word* word : words) hold(*word);
  for (size_t index = nodes_.size(); index-- > 0;) {
    if (is_held[index]) std::ranges::for_each(nodes_[index].parts, hold);
  }

  const auto empty = [](auto& table) {
    const size_t size = table.size();
    table.clear();
    table.reserve(size);
  };
  empty(made_);
  empty(by_lanes_);
  gathered_.clear();
  std::vector<Word> renamed(nodes_.size());
  const auto rename = [&](Word& word) { word = word.is_number() ? word : renamed[word.bits]; };
  uint32_t kept = 0;
  uint32_t kept_vectors = 0;
  for (size_t index = 0; index < nodes_.size(); ++index) {
    if (!is_held[index]) continue;
    Node& node = nodes_[kept] = nodes_[index];
    std::ranges::for_each(node.parts, rename);
    if (node.kind == Kind::kVector) {
      vectors_[kept_vectors] = vectors_[node.lanes];
      node.lanes = kept_vectors++;
    }
    renamed[index] = Word::Symbol(kept++);
    Register(renamed[index]);
  }
  nodes_.resize(kept);
  vectors_.Truncate(kept_vectors);
  rename(unknown_);
  rename(lane_numbers_);
  for (Word* word : words) rename(*word);
}

}  // namespace wavecnt::inline lanes
