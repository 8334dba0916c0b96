// The numbers behind two things that LLVM 22 does not put in its installed headers: the TSFlags bits of an opcode
// and the names of its operands. tests/opcodes_test.cpp pins each of them to an instruction that has it.
#pragma once

#include <llvm/MC/MCInst.h>
#include <llvm/MC/MCInstrDesc.h>

#include <cstdint>
#include <optional>

#include "kernel/fields.h"
#include "support/enum_set.h"

namespace llvm::AMDGPU {
// These two take an opcode as wide as LLVM stores it, which is 16 bits in some releases and 32 in others.
using Opcode = decltype(MCInstrDesc::Opcode);
enum class OpName : uint8_t;
OpName getOperandIdxName(Opcode opcode, int16_t index);  // NOLINT(readability-identifier-naming)
int16_t getNamedOperandIdx(Opcode opcode, OpName name);  // NOLINT(readability-identifier-naming)
}  // namespace llvm::AMDGPU

namespace wavecnt::inline kernel {

enum class Format : uint8_t {
  kSalu = 0,
  kValu = 1,
  kSopk = 5,
  kSopp = 6,
  kVop3p = 12,
  kDpp = 15,
  kTrans = 16,
  kMubuf = 17,
  kMtbuf = 18,
  kSmem = 19,
  kMimg = 20,
  kVimage = 21,
  kVsample = 22,
  kExport = 23,
  kFlat = 24,
  kDs = 25,
  kLdsDirect = 28,
  kTensor = 38,
  kGlobalSegment = 51,
  kFloatAtomic = 53,
  kDot = 55,
  kScratchSegment = 56,
};

inline bool HasFormat(const llvm::MCInstrDesc& desc, Format format) { return (desc.TSFlags >> Index(format) & 1) != 0; }

inline Field FieldAt(unsigned opcode, unsigned index) {
  return static_cast<Field>(
      llvm::AMDGPU::getOperandIdxName(static_cast<llvm::AMDGPU::Opcode>(opcode), static_cast<int16_t>(index)));
}

// Negative if the opcode has no such operand.
inline int IndexOfField(unsigned opcode, Field field) {
  return llvm::AMDGPU::getNamedOperandIdx(static_cast<llvm::AMDGPU::Opcode>(opcode),
                                          static_cast<llvm::AMDGPU::OpName>(field));
}

inline std::optional<int> ImmediateField(const llvm::MCInst& inst, Field field) {
  const int index = IndexOfField(inst.getOpcode(), field);
  if (index < 0 || static_cast<unsigned>(index) >= inst.getNumOperands()) return std::nullopt;
  const llvm::MCOperand& operand = inst.getOperand(static_cast<unsigned>(index));
  return operand.isImm() ? std::optional(static_cast<int>(operand.getImm())) : std::nullopt;
}

}  // namespace wavecnt::inline kernel
