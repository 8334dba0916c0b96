// A function as a graph of the points between its instructions, at which a barrier could stand.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "kernel/program.h"

namespace wavecnt::inline verifier {

// A block has one before each instruction, and one at its end. So the point after an instruction is the next number.
using CodePoint = uint32_t;

class PointGraph {
 public:
  // Whether a path may not go on from the point, through its instruction.
  using Stops = std::function<bool(CodePoint)>;

  // Both must outlive it.
  PointGraph(const Program& program, const Function& function);

  const Program& program() const { return program_; }
  const Function& function() const { return function_; }
  const std::vector<Block>& blocks() const { return function_.blocks; }
  size_t size() const { return block_of_.size(); }

  CodePoint First(uint32_t block) const { return first_[block]; }
  CodePoint End(uint32_t block) const { return first_[block + 1] - 1; }
  uint32_t BlockOf(CodePoint point) const { return block_of_[point]; }
  bool IsEnd(CodePoint point) const { return point == End(BlockOf(point)); }
  // The one after the point; at the end of a block, the one before it.
  uint32_t InstructionOf(CodePoint point) const;
  // Of the instruction after the point. Null at the end of a block.
  const Operation* OperationAt(CodePoint point) const {
    return IsEnd(point) ? nullptr : &program_.op(InstructionOf(point));
  }
  // An instruction of a callee has one for each call.
  std::vector<CodePoint> PointsBefore(uint32_t instruction) const;

  // The header of the innermost loop around the point, or kNowhere.
  uint32_t LoopOf(CodePoint point) const { return loop_[BlockOf(point)]; }
  int DepthOf(CodePoint point) const { return depth_[BlockOf(point)]; }

  template <typename Visit>
  void ForEachNext(CodePoint point, const Visit& visit) const {
    if (!IsEnd(point)) return visit(point + 1);
    for (const Edge edge : blocks()[BlockOf(point)].successors) visit(First(edge.block));
  }

  // For each point, whether a path leads to it from one of these.
  std::vector<bool> Reach(std::span<const CodePoint> starts, const Stops& stops = {}) const;
  // The points that every path from one to the other passes, in order and with both ends. Empty if there is no path.
  std::vector<CodePoint> Gates(CodePoint from, CodePoint to, const Stops& stops) const;

 private:
  std::vector<CodePoint> ShortestPath(CodePoint from, CodePoint to, const Stops& stops) const;

  const Program& program_;
  const Function& function_;
  std::vector<CodePoint> first_;
  std::vector<uint32_t> block_of_;
  std::vector<uint32_t> loop_;  // These two by block.
  std::vector<int> depth_;
};

}  // namespace wavecnt::inline verifier
