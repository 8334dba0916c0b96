// The loops of a program, nested, and the branches that leave them.
#pragma once

#include <cstdint>
#include <vector>

#include "kernel/program.h"

namespace wavecnt::inline analysis {

struct Loop {
  uint32_t header = 0;  // An instruction.
  uint32_t parent = kNowhere;
  uint32_t main_exit = kNowhere;  // The last branch of an iteration that can leave the loop.
  int depth = 1;
  bool is_innermost = true;
};

struct LoopExit {
  uint32_t loop = kNowhere;  // The innermost one that the branch leaves.
  bool when_taken = false;
};

// The loops of one function, by block.
struct LoopNest {
  explicit LoopNest(const std::vector<Block>& blocks);

  // The header of the innermost loop that holds each block. A header's own entry is for the loop around it.
  std::vector<uint32_t> enclosing;
  std::vector<uint32_t> last_latch;  // Of a header; kNowhere for any other block.
  std::vector<uint32_t> preheader;   // Of a header that one edge enters.
  std::vector<int> height;           // Of a header: 1 if its loop holds no other.
};

// In an irreducible loop, the header is the first of its entries.
class Loops {
 public:
  explicit Loops(const Program& program);

  const std::vector<Loop>& all() const { return loops_; }
  const Loop& operator[](uint32_t loop) const { return loops_[loop]; }
  uint32_t Innermost(uint32_t instruction) const { return innermost_[instruction]; }
  LoopExit ExitAt(uint32_t instruction) const { return exits_[instruction]; }
  bool Contains(uint32_t loop, uint32_t instruction) const { return IsWithin(innermost_[instruction], loop); }

  // A loop is within itself.
  bool IsWithin(uint32_t inner, uint32_t outer) const {
    return inner != kNowhere && first_[inner] - first_[outer] < count_[outer];
  }

 private:
  std::vector<uint32_t> AddFunction(const Function& function);
  void Number();
  void AddExits(const Program& program, const Function& function, const std::vector<uint32_t>& loop_of);

  std::vector<Loop> loops_;
  std::vector<uint32_t> first_;  // Numbered so that each loop, and those within it, take `count_` numbers from here.
  std::vector<uint32_t> count_;
  std::vector<uint32_t> innermost_;
  std::vector<LoopExit> exits_;
};

}  // namespace wavecnt::inline analysis
