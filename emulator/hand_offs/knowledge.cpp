#include "emulator/hand_offs/knowledge.h"

#include <algorithm>

namespace wavecnt::inline emulator {
namespace {

using SharedProgress = std::shared_ptr<const WorkgroupProgress>;

SharedProgress JoinedProgress(const SharedProgress& a, const SharedProgress& b) {
  if (a == nullptr || b == nullptr || a == b) return a == nullptr ? b : a;
  WorkgroupProgress joined = *a;
  for (size_t wave = 0; wave < joined.size(); ++wave) joined[wave].Join((*b)[wave]);
  if (joined == *b) return b;
  return joined == *a ? a : std::make_shared<const WorkgroupProgress>(std::move(joined));
}

}  // namespace

void WaveProgress::Join(const WaveProgress& other) {
  const bool is_newer = other.issued > issued;
  if (is_newer) {
    before_barrier = other.before_barrier;
    barrier_at = other.barrier_at;
    writeback_at = other.writeback_at;
    left_at = other.left_at;
  }
  if (other.published_at != kNowhere && (is_newer || published_at == kNowhere)) published_at = other.published_at;
  issued = std::max(issued, other.issued);
  for (size_t path = 0; path < kMemoryPathCount; ++path) {
    done[path] = std::max(done[path], other.done[path]);
    flushing[path] = std::max(flushing[path], other.flushing[path]);
    swept[path] = std::max(swept[path], other.swept[path]);
    flushed[path] = std::max(flushed[path], other.flushed[path]);
  }
}

const WorkgroupProgress& Knowledge::Of(uint64_t workgroup) const {
  static const WorkgroupProgress kNothing;
  const Node* node = root_.get();
  for (; node != nullptr && workgroup != 0; workgroup /= kBranches) node = node->branches[workgroup % kBranches].get();
  return node == nullptr || node->own == nullptr ? kNothing : *node->own;
}

const WaveProgress* Knowledge::Of(uint64_t workgroup, size_t wave) const {
  const WorkgroupProgress& waves = Of(workgroup);
  return wave < waves.size() ? &waves[wave] : nullptr;
}

void Knowledge::Set(uint64_t workgroup, WorkgroupProgress progress) {
  root_ = With(root_, workgroup, std::make_shared<const WorkgroupProgress>(std::move(progress)));
}

Knowledge::Tree Knowledge::With(const Tree& tree, uint64_t rest, SharedProgress progress) {
  Node node = tree == nullptr ? Node() : *tree;
  if (rest == 0) {
    node.own = std::move(progress);
  } else {
    Tree& branch = node.branches[rest % kBranches];
    branch = With(branch, rest / kBranches, std::move(progress));
  }
  return std::make_shared<const Node>(std::move(node));
}

int64_t Knowledge::Join(const Knowledge& other) {
  int64_t work = 0;
  root_ = Joined(root_, other.root_, work);
  return work;
}

Knowledge::Tree Knowledge::Joined(const Tree& a, const Tree& b, int64_t& work) {
  if (a == nullptr || b == nullptr || a == b) return a == nullptr ? b : a;
  ++work;
  Node node = {JoinedProgress(a->own, b->own), {}};
  for (size_t branch = 0; branch < kBranches; ++branch)
    node.branches[branch] = Joined(a->branches[branch], b->branches[branch], work);
  for (const Tree* old : {&b, &a}) {
    if (node.own == (*old)->own && node.branches == (*old)->branches) return *old;
  }
  return std::make_shared<const Node>(std::move(node));
}

}  // namespace wavecnt::inline emulator
