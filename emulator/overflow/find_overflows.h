// Looks for offsets that overflow in a launch of any size, with no buffers.
//
// It is a search and no proof. It runs the corners of the grid and a few workgroups between, and then climbs from each
// to the neighbours whose accesses reach further, since those overflow first.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "emulator/run_kernel.h"

namespace wavecnt::inline emulator {

struct OverflowRequest {
  KernelLaunch launch;               // With no memory.
  std::vector<uint32_t> pointers;    // Offsets of arguments.
  std::set<uint32_t> missing_words;  // ... and of the words of those that were made up, which are never blamed.
};

struct FoundOverflow {
  RunFault fault;
  bool rests_on_missing = false;
  std::string made_up = {};  // What else it rests on, in words.
};

struct OverflowOutcome {
  std::vector<FoundOverflow> overflows;  // In the order of their instructions.
  uint32_t unfinished_at = kNowhere;     // Where a wave could not be followed any further.
};

// As for RunKernel, the program must have been read with `is_to_run`, and a launch may be refused.
OverflowOutcome SearchForOverflows(const Program& program, const Function& kernel, const OverflowRequest& request);

}  // namespace wavecnt::inline emulator
