// What an opcode does whatever its operands are, from its format and LLVM's name for it. Those names, unlike
// mnemonics, are the same on every generation.
#pragma once

#include <string_view>

#include "models/matrix.h"
#include "models/operation.h"
#include "models/target.h"

namespace wavecnt::inline kernel {

struct OpcodeInfo {
  std::string_view name;  // Without the suffixes for encoding and generation.
  Operation base;         // Its unit stays kUnknown if the opcode has no class.
  MatrixShape shape;
  Recipe formulas;                 // As much of the recipe as the opcode settles.
  Half memory_half = Half::kBoth;  // That a d16 load writes.
  bool reads_destination = false;
  bool has_lane_mask = false;
  bool relative_source = false;
  bool relative_destination = false;
  bool uncounted = false;  // A memory instruction that no counter is known to count.
};

// LLVM's name for an opcode, without the suffixes.
std::string_view BaseName(std::string_view name);

OpcodeInfo DescribeOpcode(unsigned opcode, const Target& target);

}  // namespace wavecnt::inline kernel
