// Makes a patch in memory. This is the one way to try a change: the checks, the planner, pricing and the optimiser all
// run on what it gives.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kernel/program.h"
#include "verifier/fix/patch.h"

namespace wavecnt::inline verifier {

// A copy of a part of a program, with a patch made. It has no labels. Each instruction keeps its address and location,
// and a new one has those of the one that it stands beside.
struct Edited {
  Program program;
  std::vector<uint32_t> origin;  // For each instruction, the original that it is or stands beside.
  std::vector<bool> is_added;

  // Where a jump to an original instruction now lands.
  uint32_t Landing(uint32_t instruction) const;
};

// The time that each takes goes by the size of its part, not by that of the program.
Edited Apply(const Patch& patch);
Edited Apply(const Patch& patch, const Function& function);
// Only what a path runs, with no functions. `path` becomes the same path through the result.
Edited Apply(const Patch& patch, std::vector<uint32_t>& path);

}  // namespace wavecnt::inline verifier
