// One cache, as far as hits go: which lines it holds, and when each arrives. Its sets are picked by a hash.
#pragma once

#include <cstdint>
#include <vector>

#include "sim/listener.h"

namespace wavecnt::inline sim {

class Cache {
 public:
  struct Line {
    uint64_t tag = 0;
    uint64_t used = 0;
    Cycle arrives = 0;
    uint64_t dirty_in = 0;  // The span between write-backs in which it was last written. They count from 1.
  };

  explicit Cache(int64_t lines = 0);

  bool exists() const { return sets_ > 0; }
  // On a miss, the line takes the place of the one that has been unused for longest.
  Line& Touch(uint64_t line, bool& is_hit);
  void Empty() { ++epoch_; }

 private:
  size_t sets_;
  std::vector<Line> lines_;  // Made when it is first used, which in most runs it is not.
  uint64_t epoch_ = 1;
  uint64_t clock_ = 0;
};

}  // namespace wavecnt::inline sim
