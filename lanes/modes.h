// Where a wave may be in a mode that changes what its instructions do.
//
//   s_setvskip s20, 3
//   v_mov_b32 v1, 0          may be skipped, and so may leave the old value
//   s_setvskip 0, 0
//   v_mov_b32 v1, 0          runs
#pragma once

#include <optional>
#include <vector>

#include "kernel/program.h"

namespace wavecnt::inline lanes {

struct PossibleModes {
  bool skips = false;             // Vector instructions, by VSKIP.
  bool rounds_otherwise = false;  // Than to the nearest, which is all that the formulas do.
  // What MODE says of 32-bit denormals, where that is the same for every wave each time.
  std::optional<uint8_t> denormals;

  // From before the instruction to after it.
  void Step(const Operation& op) {
    if (op.unit == Unit::kControl || op.special != Special::kNone) StepOverSpecial(op);
  }
  bool operator==(const PossibleModes&) const = default;

  void StepOverSpecial(const Operation& op);
};

// At the start of each block.
std::vector<PossibleModes> FindModes(const Program& program, const Function& function);

}  // namespace wavecnt::inline lanes
