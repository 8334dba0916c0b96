// The instructions of a function that a walk has nothing to do for: it comes to them straight from the one before, in
// the same loop, and they touch no memory and no value that is followed. In a GEMM that is nearly all.
#pragma once

#include <vector>

#include "analysis/loops.h"
#include "lanes/runner.h"

namespace wavecnt::inline sim {

class QuietSteps {
 public:
  QuietSteps(const Program& program, const Function& function, const Loops& loops, Runner& runner);

  // Whether the instruction after this one is quiet.
  bool Follows(uint32_t at) const { return at - first_ < follows_.size() && follows_[at - first_] != 0; }

 private:
  uint32_t first_ = kNowhere;
  std::vector<uint8_t> follows_;
};

}  // namespace wavecnt::inline sim
