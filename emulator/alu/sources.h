// Reading an instruction's sources: SGPRs, constants and special values, and then halves, bytes, abs, neg and DPP.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "emulator/alu/alu_type.h"
#include "emulator/alu/dpp.h"
#include "emulator/register_file.h"
#include "kernel/machine_instruction.h"

namespace wavecnt::inline emulator {

// A source operand, with the bits that LLVM gives its modifiers.
struct SourceOperand {
  static constexpr int64_t kNeg = 1;
  static constexpr int64_t kAbs = 2;  // neg_hi of a packed opcode.
  static constexpr int64_t kOpSel = 4;
  static constexpr int64_t kOpSelHi = 8;  // On the first source of an opcode that is not packed, the result's op_sel.
  static constexpr int64_t kSext = 16;

  bool Has(int64_t modifier) const { return (modifiers & modifier) != 0; }

  MachineOperand operand;
  int64_t modifiers = 0;
};

// The sources among some operands, in the order of the formula. Old values of the destination are left out.
std::vector<SourceOperand> SourcesAmong(std::span<const MachineOperand> operands);

// One of the two operations of a VOPD.
struct DualHalf {
  std::string name;  // As the plain instruction has it: "V_FMAC_F32".
  const MachineOperand& destination;
  std::span<const MachineOperand> operands;  // Its sources are among these.
};
std::array<DualHalf, 2> HalvesOfDual(const MachineInstruction& dual);

// A value that is the same in every lane. It is read without asking what it is, which keeps scalar instructions quick.
struct UniformSource {
  static UniformSource Constant(uint64_t value) { return {.constant = value}; }
  static UniformSource InRegisters(RegisterRange registers);
  // Nothing for a VGPR, or for a special source that has no value here.
  static std::optional<UniformSource> Of(const MachineOperand& operand, AluType type,
                                         const MachineInstruction& instruction, const Target& target);

  uint64_t Read(const RegisterFile& registers) const {
    const uint64_t value = ((registers.scalar(low) | uint64_t{registers.scalar(high)} << 32) & mask) | constant;
    return tests_for_zero ? static_cast<uint64_t>(value == 0) : value;
  }

  uint64_t constant = 0;
  uint64_t mask = 0;  // The bits that come from the two registers.
  uint16_t low = 0;
  uint16_t high = 0;
  bool tests_for_zero = false;
};

// Room for a source that cannot be used where it is.
using SourceBuffer = std::array<LaneWords, 2>;

struct LaneSource {
  // The low half, or the high one if the operand or its op_sel says so, with abs and neg.
  static std::optional<LaneSource> Of(const SourceOperand& source, AluType type, const MachineInstruction& instruction,
                                      const Target& target);

  bool IsVector() const { return !vectors.empty(); }
  // Its registers or its value can go to a loop as they are.
  bool IsPlain() const {
    return type != AluType::kBit && !IsHalfFloat(type) && first_bit == 0 && width == 32 && !is_absolute && !is_negated;
  }
  void SelectHalf(bool is_high) { first_bit = is_high ? 16 : 0; }
  void SelectBySdwa(int64_t selector, bool with_sign);

  // A 16-bit float is widened to a float.
  const LaneWords* Fetch(const RegisterFile& registers, size_t lanes, bool flushes,
                         const std::optional<DppPattern>& dpp, SourceBuffer& buffer) const;

  UniformSource uniform = {};
  RegisterRange vectors = {};
  AluType type = AluType::kNone;
  uint8_t first_bit = 0;
  uint8_t width = 32;
  bool extends_sign = false;
  bool is_absolute = false;
  bool is_negated = false;
  bool is_permuted = false;  // By the instruction's DPP.
};

// Makes zeros of denormals and keeps their signs. `from` may be `to`.
void FlushDenormals(AluType type, const LaneWords* from, LaneWords* to, size_t lanes);

}  // namespace wavecnt::inline emulator
