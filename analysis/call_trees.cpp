#include "analysis/call_trees.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <algorithm>

#include "analysis/graph.h"

namespace wavecnt::inline analysis {
namespace {

class CalleeCopier {
 public:
  CalleeCopier(const Program& program, const Function& function) : program_(program), frames_{{&function}} {}

  Function Run() && {
    CopyOf(0, 0);
    for (uint32_t copy = 0; copy < blocks_.size(); ++copy) {
      auto successors = SuccessorsOf(origins_[copy].first, origins_[copy].second);
      blocks_[copy].successors = std::move(successors);
    }
    Function whole = *frames_.front().function;
    whole.blocks = InReversePostOrder(std::move(blocks_));
    for (const Frame& frame : std::span(frames_).subspan(1))
      whole.gaps.insert(whole.gaps.end(), frame.function->gaps.begin(), frame.function->gaps.end());
    return whole;
  }

 private:
  static constexpr size_t kMostCopied = 200'000;  // Instructions.

  struct Frame {
    const Function* function;
    uint32_t caller = kNowhere;
    // Where its return leads: a frame, and a block of that frame's function.
    uint32_t resumes_in = kNowhere;
    uint32_t resumes_at = kNowhere;
  };

  uint32_t CopyOf(uint32_t frame, uint32_t block) {
    const auto [found, is_new] = copies_.try_emplace({frame, block}, static_cast<uint32_t>(blocks_.size()));
    if (!is_new) return found->second;
    const Block& original = frames_[frame].function->blocks[block];
    blocks_.push_back({original.begin, original.end, {}});
    origins_.emplace_back(frame, block);
    if (frame != 0) copied_ += original.end - original.begin;
    return found->second;
  }

  bool CanEnter(uint32_t frame, uint32_t target) const {
    const Function* callee = target == kNowhere ? nullptr : program_.FunctionAround(target);
    if (callee == nullptr || callee->entry() != target || copied_ > kMostCopied) return false;
    while (frame != kNowhere && frames_[frame].function->entry() != target) frame = frames_[frame].caller;
    return frame == kNowhere;
  }

  decltype(Block::successors) SuccessorsOf(uint32_t frame, uint32_t index) {
    const Frame own = frames_[frame];
    const Block& block = own.function->blocks[index];
    const Instruction& last = program_.instructions[block.end - 1];
    if (last.transfer == Transfer::kReturn && own.resumes_at != kNowhere)
      return {{CopyOf(own.resumes_in, own.resumes_at), true}};
    decltype(Block::successors) successors;
    const std::span<const uint32_t> targets =
        last.CallsFunction() ? program_.TargetsOf(block.end - 1) : std::span<const uint32_t>();
    if (targets.empty() || !std::ranges::all_of(targets, [&](uint32_t target) { return CanEnter(frame, target); })) {
      for (const Edge edge : block.successors) successors.push_back({CopyOf(frame, edge.block), edge.taken});
      return successors;
    }
    for (const uint32_t target : targets) {
      Frame callee = {program_.FunctionAround(target), frame, own.resumes_in, own.resumes_at};
      if (last.transfer == Transfer::kCall) {
        callee.resumes_in = frame;
        callee.resumes_at = block.successors.empty() ? kNowhere : block.successors.front().block;
      }
      frames_.push_back(callee);
      successors.push_back({CopyOf(static_cast<uint32_t>(frames_.size() - 1), 0), true});
    }
    return successors;
  }

  const Program& program_;
  std::vector<Frame> frames_;
  std::vector<Block> blocks_;
  std::vector<std::pair<uint32_t, uint32_t>> origins_;
  absl::flat_hash_map<std::pair<uint32_t, uint32_t>, uint32_t> copies_;
  size_t copied_ = 0;
};

}  // namespace

std::optional<Function> WithCallees(const Program& program, const Function& function) {
  if (std::ranges::none_of(function.blocks,
                           [&](const Block& block) { return program.instructions[block.end - 1].CallsFunction(); }))
    return std::nullopt;
  return CalleeCopier(program, function).Run();
}

std::vector<std::vector<uint32_t>> CallTrees(const Program& program, const std::vector<uint32_t>& roots) {
  absl::flat_hash_map<uint32_t, uint32_t> by_entry;
  for (uint32_t index = 0; index < program.functions.size(); ++index)
    by_entry[program.functions[index].entry()] = index;
  std::vector<std::vector<uint32_t>> trees;
  for (const uint32_t root : roots) {
    std::vector<uint32_t>& tree = trees.emplace_back(1, root);
    absl::flat_hash_set<uint32_t> seen = {root};
    for (size_t next = 0; next < tree.size(); ++next) {
      for (const Block& block : program.functions[tree[next]].blocks) {
        for (uint32_t at = block.begin; at < block.end; ++at) {
          for (const uint32_t target : program.TargetsOf(at)) {
            const auto callee = by_entry.find(target);
            if (callee != by_entry.end() && seen.insert(callee->second).second) tree.push_back(callee->second);
          }
        }
      }
    }
  }
  return trees;
}

}  // namespace wavecnt::inline analysis
