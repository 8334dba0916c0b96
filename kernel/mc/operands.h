// The registers that an instruction reads and writes. LLVM's operand lists are the start; this mends them where
// they describe the compiler's view and not the hardware's.
#pragma once

#include <llvm/MC/MCInst.h>

#include "kernel/mc/opcode_table.h"

namespace wavecnt::inline kernel {

// For each of LLVM's operands, its place among the operation's, or Calculation::kNoOperand.
using OperandIndices = absl::InlinedVector<uint8_t, 24>;

std::optional<int64_t> NumberAt(const llvm::MCInst& inst, unsigned index);

// Fills in the operands and constants of `op`, whose traits are already known. Nothing if some register
// operand has no role.
std::optional<OperandIndices> AddOperands(const llvm::MCInst& inst, const OpcodeInfo& facts, const Target& target,
                                          Operation& op);

// Bit 0 of the cache policy, which makes an atomic return its old value on every generation.
bool HasReturnBit(const llvm::MCInst& inst);

}  // namespace wavecnt::inline kernel
