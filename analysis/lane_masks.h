// Shows that two instructions run on different lanes, as the arms of a divergent `if` do:
//
//   s_mov_b32 s6, exec_lo
//   v_cmpx_gt_u32 s8, v1
//   buffer_load_dword v3, ...           on these lanes, s6 and EXEC are all ones
//   s_andn2_b32 exec_lo, s6, exec_lo    so on these lanes EXEC is now 1 & ~1, which is 0
//
// For a set of lanes, each register that holds a mask is known to be all ones there, or all zeros, or is not known.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <array>
#include <cstdint>
#include <optional>

#include "kernel/program.h"

namespace wavecnt::inline analysis {

// What is known of the masks on one set of lanes. A bit stands for a register.
struct MaskBits {
  uint32_t ones = 0;
  uint32_t zeros = 0;

  MaskBits operator&(MaskBits other) const { return {ones & other.ones, zeros & other.zeros}; }
  MaskBits operator|(MaskBits other) const { return {ones | other.ones, zeros | other.zeros}; }
  bool operator==(const MaskBits&) const = default;
};

class LaneMasks {
 public:
  // Empty if the function never takes one mask from another, so that nothing can be shown.
  static std::optional<LaneMasks> Of(const Program& program, const Function& function);

  // On the lanes that run this memory instruction or export.
  MaskBits OnLanesOf(uint32_t instruction) const;
  // What is known on the same lanes once an instruction has run.
  MaskBits After(uint32_t instruction, MaskBits before) const;
  bool ChangesAt(uint32_t instruction) const { return Overwritten(instruction) != 0; }
  // Past a branch that has found no lane active. Empty if that shows that there are no such lanes.
  static std::optional<MaskBits> WhereExecIsZero(MaskBits bits);
  static bool AreInactive(MaskBits bits) { return (bits.zeros & 1) != 0; }

 private:
  static constexpr int kMostMasks = 32;
  class Relations;

  LaneMasks(const Program& program, const Function& function);

  bool IsMaskAction(const Operation& op) const;
  // Zero unless the registers are just one of the masks that are followed.
  uint32_t BitOf(RegisterRange registers) const;
  uint32_t Overwritten(uint32_t instruction) const;
  // The sources of a mask action, as bits. A constant has none.
  std::array<uint32_t, 2> SourcesOf(const Operation& op) const;

  const Program* program_;
  int width_;
  std::vector<RegisterRange> masks_;  // EXEC is the first.
  absl::flat_hash_map<uint32_t, MaskBits> on_lanes_of_;
};

// Whether `op` makes this access on its active lanes only.
bool StaysInItsLanes(const Operation& op, const Operand& operand);

}  // namespace wavecnt::inline analysis
