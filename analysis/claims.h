// What a function's branches, constants and annotations claim about its scalar values.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "analysis/algebra/decisions.h"
#include "kernel/program.h"

namespace wavecnt::inline analysis {

// A claim that a value lies in a span. The value changes each time that its `home` block runs, so a path forgets the
// claim on entering that block.
struct Claim {
  Span span;
  uint32_t home = kNowhere;  // The block that gives the value; kNowhere if it has one on entry.

  uint32_t subject() const { return span.subject.bits; }
};

struct BlockClaims {
  std::optional<Claim> when_taken;             // Of the branch that ends it.
  std::optional<bool> is_taken;                // If that tests a constant.
  std::vector<Claim> assumed;                  // By annotations.
  std::vector<std::vector<Claim>> along_edge;  // The constants that it hands to each successor's joins.
};

// Whether the fact holds once its instruction has run, and not before.
inline bool IsAboutResult(const Fact& fact, const Operation& op) {
  return !fact.registers.empty() && op.Writes(fact.registers);
}

// For each block. Empty if the function is too large.
std::vector<BlockClaims> FindClaims(const Program& program, const Function& function);

}  // namespace wavecnt::inline analysis
