// Runs a wave's ALU instructions on the exact numbers, each just before it runs on the bits.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <array>
#include <map>

#include "emulator/overflow/exact_registers.h"
#include "emulator/step.h"

namespace wavecnt::inline emulator {

class ExactAlu {
 public:
  void Clear();
  void Compute(const RunStep& step, const RegisterFile& registers);

  ExactRegisters& exact() { return exact_; }
  const ExactRegisters& exact() const { return exact_; }

 private:
  // What the upper half of a sum must know of the lower.
  struct Carry {
    int sum_register = 0;
    uint32_t sum_serial = 0;
    bool has_signless = false;
    LaneSet lanes = 0;                              // The others' sums were of plain words.
    std::array<uint32_t, kWidestWave> excess = {};  // Of the sum's number over that of its sources', in words.
    std::array<WrapOrigin, kWidestWave> culprits = {};
  };
  class Operands;

  RegisterMarks MarksOfUnfollowed(const RunStep& step, LaneSet lanes, const RegisterFile& registers);
  uint64_t BitOfOrigin(const WrapOrigin& origin);
  bool IsRemainder(const Operands& operands, const ExactSources& sources) const;
  void Follow(const IntegerOp& op, uint32_t at, LaneSet lanes, const RegisterFile& registers, ExactLanes* results);
  void CalculateLanes(const Operands& operands, uint32_t at, const Carry* carry_in, ExactLanes* results);
  void CloseSum(const Carry& carry, size_t lane, bool is_known, const RegisterFile& registers, ExactWord& high);
  void MoveLane(const IntegerOp& op, const RegisterFile& registers);

  ExactRegisters exact_;
  std::map<int, Carry> carries_;  // By the flag's register.
  absl::flat_hash_map<uint32_t, uint64_t> origin_bits_;
  // Of the present instruction.
  std::array<ExactLanes, 4> results_;
  Carry carry_out_;
};

}  // namespace wavecnt::inline emulator
