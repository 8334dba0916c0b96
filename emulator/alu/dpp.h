// Which lane each lane reads under DPP16 or DPP8.
#pragma once

#include <array>
#include <optional>

#include "emulator/register_file.h"
#include "kernel/machine_instruction.h"

namespace wavecnt::inline emulator {

class DppPattern {
 public:
  // Nothing for a control that has no meaning on the target.
  static std::optional<DppPattern> Of(const MachineInstruction& instruction, const Target& target);

  // The lanes that write their results.
  LaneSet Writers(LaneSet exec) const;
  // A lane with nothing to read gets 0.
  void Permute(const LaneWords& from, LaneWords& to, LaneSet exec) const;

 private:
  LaneSet Readers(LaneSet exec) const;

  std::array<uint8_t, kWidestWave> from_ = {};
  size_t lanes_ = 0;
  LaneSet in_range_ = 0;
  LaneSet enabled_ = 0;  // By row_mask and bank_mask.
  bool reads_inactive_ = false;
  bool writes_without_source_ = false;
};

}  // namespace wavecnt::inline emulator
