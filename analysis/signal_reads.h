// Tells the reads of global memory by which waves signal to one another from those of data.
//
// An atomic load is a plain one to the hardware, or one with a cache bit that data may have too. So only what the code
// does with the value can tell:
//
//   while (flag == 0) {}                         a poll
//   if (atomicAdd(&done, 1) == blocks - 1)       a test
//   old = *sum; do { atomicCAS(sum, old, ...)    a guess, which the atomic checks
#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "analysis/loops.h"
#include "kernel/program.h"
#include "models/visibility.h"

namespace wavecnt::inline analysis {

// A load, or an atomic that returns a value.
bool ReadsGlobalMemory(const Operation& op);
bool WritesGlobalMemory(const Operation& op);

// By the kernel's descriptor and annotations.
Residence ResidenceOf(const Program& program, const Function& kernel);

struct ReadUse {
  bool is_tested = false;  // It reaches a branch or EXEC as an integer, also by way of LDS or scratch.
  bool is_tested_for_equality = false;
  bool feeds_swap = false;          // It is an operand of a compare-and-swap.
  bool precedes_poll = false;       // It is tested just before a poll, as the first round of a loop that was peeled.
  bool polls = false;               // A loop that does nothing else repeats it at one address until it changes.
  bool is_endless = false;          // ... and has no other way out, such as a count of its tries.
  std::vector<uint32_t> loop = {};  // The instructions of a poll's loop, from the one after it round to itself.
};

class SignalReads {
 public:
  explicit SignalReads(const Program& program) : program_(program) {}

  // It stays valid for as long as this does.
  const ReadUse& Of(uint32_t read);
  // The same as Of(read).polls, but quicker, since it does not follow the value.
  bool Polls(uint32_t read);

 private:
  using LoopBody = std::vector<uint32_t>;  // Its instructions, in the order of their blocks.

  struct FunctionLoops {
    explicit FunctionLoops(const Function& function);
    // Of the innermost loop around the block, and then of each of its ways round. Only those small enough to poll.
    const std::vector<LoopBody>& Around(uint32_t block);
    LoopBody BodyOf(uint32_t header, std::span<const uint32_t> latches) const;

    const std::vector<Block>& blocks;
    LoopNest nest;
    std::vector<std::vector<uint32_t>> predecessors;
    std::map<uint32_t, std::vector<LoopBody>> bodies;  // By header.
    std::map<uint32_t, uint32_t> blocks_by_end;
  };

  ReadUse& PollOf(uint32_t read);
  void FollowValue(uint32_t read, ReadUse& use);
  bool IsPollNear(uint32_t test);

  const Program& program_;
  std::map<const Function*, FunctionLoops> loops_;
  std::map<uint32_t, ReadUse> uses_;
  absl::flat_hash_map<uint32_t, const ReadUse*> followed_;
};

std::vector<uint32_t> FindPolls(const Program& program, const Function& function, SignalReads& reads);

}  // namespace wavecnt::inline analysis
