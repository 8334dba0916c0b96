// Runs scalar instructions for their values along one path, as a judge for the analyses. What it cannot work out is
// unknown, never guessed.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "models/operation.h"
#include "models/semantics.h"

namespace wavecnt {

class ScalarValues {
 public:
  using Value = std::optional<uint64_t>;

  // One register or a pair.
  Value Get(RegisterRange registers) const;
  void Set(RegisterRange registers, Value value);

  // Source 0 or 1 of `op`, whether a register or a constant.
  Value Source(const Operation& op, int index) const;

  // Applies any instruction. `next_address` is what s_getpc gives.
  void Execute(const Operation& op, uint64_t next_address);

  // Whether a conditional branch is taken.
  std::optional<bool> Decide(const Operation& branch) const;

 private:
  std::array<uint32_t, kScalarRegisterCount> values_{};
  std::array<bool, kScalarRegisterCount> known_{};
};

}  // namespace wavecnt
