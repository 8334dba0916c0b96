#include "analysis/graph.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>

namespace wavecnt::inline analysis {
namespace {

constexpr int kDeepestSubroutine = 16;
constexpr size_t kMostCopiedInstructions = 8'000'000;

class GraphBuilder {
 public:
  GraphBuilder(Program& program, bool runs_into_functions)
      : program_(program), runs_into_functions_(runs_into_functions) {}

  std::vector<Block> Build(uint32_t entry) {
    BlockAt(0, entry);
    for (uint32_t block = 0; block < blocks_.size(); ++block) Link(block);
    return InReversePostOrder(std::move(blocks_));
  }

 private:
  // The subroutine calls that are under way, innermost first.
  struct Context {
    uint32_t caller = 0;
    uint32_t resume = kNowhere;
    RegisterRange link;
    int depth = 0;
  };

  uint32_t BlockAt(uint32_t context, uint32_t first) {
    const auto [found, is_new] = known_.try_emplace({context, first}, static_cast<uint32_t>(blocks_.size()));
    if (!is_new) return found->second;
    uint32_t last = first;
    while (program_.instructions[last].transfer == Transfer::kNext && program_.FallThrough(last) != kNowhere &&
           !program_.instructions[last + 1].is_target) {
      ++last;
    }
    if (context != 0) copied_ += last + 1 - first;
    blocks_.push_back({.begin = first, .end = last + 1, .successors = {}});
    context_of_.push_back(context);
    return found->second;
  }

  void AddEdge(uint32_t from, uint32_t context, uint32_t instruction, bool taken) {
    if (instruction == kNowhere || (!taken && !runs_into_functions_ && program_.instructions[instruction].is_declared))
      return;
    const uint32_t to = BlockAt(context, instruction);
    blocks_[from].successors.push_back({to, taken});
  }

  void Link(uint32_t block) {
    const uint32_t last = blocks_[block].end - 1;
    const uint32_t context = context_of_[block];
    const Context current = contexts_[context];
    Instruction& instruction = program_.instructions[last];
    const Transfer transfer = instruction.transfer;
    const bool jumps_to_link = context != 0 && instruction.op->flow == Flow::kIndirectJump &&
                               instruction.target == kNowhere && instruction.op->Find(Role::kSource0) == current.link;
    if (jumps_to_link) {
      instruction.transfer = Transfer::kSubroutineReturn;
      AddEdge(block, current.caller, current.resume, true);
    } else if (transfer == Transfer::kSubroutineCall) {
      if (current.depth == kDeepestSubroutine || copied_ > kMostCopiedInstructions) return;
      contexts_.push_back(
          {context, program_.FallThrough(last), instruction.op->Find(Role::kDestination), current.depth + 1});
      for (const uint32_t target : program_.TargetsOf(last))
        AddEdge(block, static_cast<uint32_t>(contexts_.size()) - 1, target, true);
    } else {
      const bool comes_back = transfer == Transfer::kUnknown &&
                              (instruction.op->IsCall() || instruction.op->flow == Flow::kConditionalBranch);
      if (transfer == Transfer::kNext || transfer == Transfer::kConditional || transfer == Transfer::kCall ||
          comes_back) {
        AddEdge(block, context, program_.FallThrough(last), false);
      }
      if (transfer == Transfer::kBranch || transfer == Transfer::kConditional) {
        for (const uint32_t target : program_.TargetsOf(last)) AddEdge(block, context, target, true);
      }
    }
  }

  Program& program_;
  bool runs_into_functions_;
  std::vector<Block> blocks_;
  std::vector<uint32_t> context_of_;
  std::vector<Context> contexts_{1};
  absl::flat_hash_map<std::pair<uint32_t, uint32_t>, uint32_t> known_;
  size_t copied_ = 0;
};

}  // namespace

// Later addresses are explored first, so that the order stays close to the layout and a loop's blocks together.
std::vector<Block> InReversePostOrder(std::vector<Block> blocks) {
  std::vector<uint32_t> number(blocks.size(), kNowhere);
  std::vector<bool> seen(blocks.size());
  std::vector<uint32_t> stack = {0};
  seen[0] = true;
  for (auto next = static_cast<uint32_t>(blocks.size()); !stack.empty();) {
    uint32_t latest = kNowhere;
    for (const Edge edge : blocks[stack.back()].successors) {
      if (seen[edge.block]) continue;
      if (latest == kNowhere || blocks[edge.block].begin > blocks[latest].begin) latest = edge.block;
    }
    if (latest == kNowhere) {
      number[stack.back()] = --next;
      stack.pop_back();
    } else {
      seen[latest] = true;
      stack.push_back(latest);
    }
  }
  std::vector<Block> ordered(blocks.size());
  for (size_t block = 0; block < blocks.size(); ++block) {
    for (Edge& edge : blocks[block].successors) edge.block = number[edge.block];
    ordered[number[block]] = std::move(blocks[block]);
  }
  return ordered;
}

std::vector<std::vector<uint32_t>> Predecessors(const std::vector<Block>& blocks) {
  std::vector<std::vector<uint32_t>> predecessors(blocks.size());
  for (uint32_t block = 0; block < blocks.size(); ++block) {
    for (const Edge edge : blocks[block].successors) predecessors[edge.block].push_back(block);
  }
  return predecessors;
}

std::vector<Block> BuildGraph(Program& program, uint32_t entry, bool runs_into_functions) {
  return GraphBuilder(program, runs_into_functions).Build(entry);
}

}  // namespace wavecnt::inline analysis
