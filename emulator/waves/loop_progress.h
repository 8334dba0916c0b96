// Which of two waves has come further through a kernel: by the iterations of the loops around them, and then by the
// order of its blocks. Addresses cannot say, since compilers rotate loops and move blocks out of line.
#pragma once

#include <cstdint>
#include <vector>

#include "kernel/program.h"

namespace wavecnt::inline emulator {

class LoopProgress {
 public:
  struct Position {
    size_t wave;
    uint32_t at;
  };

  // `kernel` may be null, and then nothing is covered.
  LoopProgress(const Function* kernel, size_t waves);

  void Start();
  bool Covers(uint32_t at) const { return BlockAt(at) != kNowhere; }

  void Move(size_t wave, uint32_t from, uint32_t to) {
    const uint32_t block = BlockAt(to);
    if (block != kNowhere && blocks_[block].loop_start == to) EnterHeader(wave, from, block);
  }
  // Whether it has started an iteration since it was last asked.
  bool TakeLap(size_t wave);
  // Both must be covered.
  bool IsBehind(Position one, Position other) const;

 private:
  struct BlockOrder {
    uint32_t rank = 0;
    uint32_t loop_start = kNowhere;  // Of a header, its first instruction.
    uint32_t outer = kNowhere;       // The header of the innermost loop around it, other than its own.
    int depth = 0;                   // The length of the chain of those.
  };

  uint32_t BlockAt(uint32_t at) const { return at - first_ < block_at_.size() ? block_at_[at - first_] : kNowhere; }
  void Rank(const std::vector<Block>& blocks);
  void EnterHeader(size_t wave, uint32_t from, uint32_t header);

  uint32_t first_ = 0;
  std::vector<uint32_t> block_at_;  // For the instructions from `first_` on.
  std::vector<BlockOrder> blocks_;
  std::vector<std::vector<uint32_t>> iterations_;  // By wave and header.
  std::vector<bool> has_lapped_;
};

}  // namespace wavecnt::inline emulator
