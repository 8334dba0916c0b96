// Names the value in each scalar register by how it was computed, so that two branches can be seen to test one value.
//
// This is value numbering in SSA form: where paths bring different terms, the register gets a new one for that join.
// A term means the same from one run of its home block to the next.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "kernel/program.h"

namespace wavecnt {

using Term = uint64_t;

// The 32-bit values from `first` up to `last`, going round past the largest if need be.
struct ValueRange {
  uint32_t first = 0;
  uint32_t last = 0;

  bool Contains(uint32_t value) const { return value - first <= last - first; }
};

// That a value lies within a range, or outside it.
struct Claim {
  Term subject = 0;
  uint32_t home = kNowhere;  // The block that gives the subject its value; kNowhere if it has one on entry.
  ValueRange range;
  bool inside = true;
};

struct BlockClaims {
  std::optional<Claim> when_taken;             // Of the branch that ends it.
  std::optional<bool> is_taken;                // If that tests a constant.
  std::vector<Claim> assumed;                  // By annotations.
  std::vector<std::vector<Claim>> along_edge;  // The constants that it hands to each successor's joins.
};

// For each block. Empty if the function is too large or its loops too tangled.
std::vector<BlockClaims> FindClaims(const Program& program, const Function& function);

}  // namespace wavecnt
