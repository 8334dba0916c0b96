// The time that waves spend inside each call, so that a loop can be charged for what it calls.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/functional/function_ref.h>

#include <vector>

#include "analysis/loops.h"
#include "sim/listener.h"

namespace wavecnt::inline reports {

class CalleeTimes {
 public:
  explicit CalleeTimes(const Program& program);

  // A wave has spent these cycles on the instruction. Each wave's must come in order.
  void Add(uint32_t wave, uint32_t instruction, Cycle cycles) {
    if (has_calls_) Follow(wave, instruction, cycles);
  }

  // Gives what must be added to the time of a loop's own instructions. It may be less than 0.
  void MoveToCallers(const Loops& loops, absl::FunctionRef<void(uint32_t loop, Cycle cycles)> add) const;

 private:
  using Call = std::pair<uint32_t, uint32_t>;  // Its instruction, and the first of its callee.

  struct Stack {
    uint32_t last = kNowhere;  // The wave's latest instruction.
    std::vector<Call> calls;
  };

  void Follow(uint32_t wave, uint32_t instruction, Cycle cycles);

  const Program& program_;
  bool has_calls_;
  absl::flat_hash_map<uint32_t, Stack> stacks_;  // By wave.
  absl::flat_hash_map<Call, Cycle> inside_;
};

}  // namespace wavecnt::inline reports
