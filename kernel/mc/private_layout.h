// The numbers behind two things that LLVM 22 does not put in its installed headers: the TSFlags bits of an opcode
// and the names of its operands. tests/opcodes_test.cpp pins each of them to an instruction that has it.
#pragma once

#include <llvm/MC/MCInst.h>
#include <llvm/MC/MCInstrDesc.h>

#include <cstdint>
#include <optional>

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

enum class Field : uint8_t {
  kVdst = 0,
  kSrc0 = 1,
  kVdata = 2,
  kVaddr = 3,
  kSrsrc = 4,
  kSoffset = 5,
  kOffset = 6,
  kCachePolicy = 7,
  kVdataIn = 8,
  kSaddr = 10,
  kAddr = 11,
  kData0 = 12,
  kGds = 13,
  kAddrIn = 14,
  kData1 = 15,
  kWaitVdst = 16,
  kWaitVsrc = 17,
  kOffset0 = 20,
  kOffset1 = 21,
  kVdstIn = 22,
  kExportTarget = 23,
  kSrc1 = 24,
  kSrc2 = 25,
  kSrc3 = 26,
  kSrc0Modifiers = 30,
  kClamp = 31,
  kOutputModifier = 32,
  kOpSel = 33,
  kSparseIndex = 44,
  kSdst = 48,
  kSimm16 = 49,
  kSdata = 50,
  kSbase = 51,
  kLiteral = 53,
  kVaddr0 = 55,
  kVaddr3 = 58,
  kOld = 60,
  kDppControl = 61,
  kRowMask = 62,
  kBankMask = 63,
  kBoundControl = 64,
  kSrc1Modifiers = 65,
  kDstSel = 66,
  kDstUnused = 67,
  kSrc0Sel = 68,
  kSrc1Sel = 69,
  kSrc2Modifiers = 70,
  kTruthTable = 71,
  kWaitExp = 77,
  kCbsz = 79,
  kBlgp = 80,
  kScale0 = 82,
  kScale1 = 83,
  kSrc0Out = 84,
  kFetchInactive = 85,
  kVdst1 = 86,
  kAccumulator = 87,
  kMatrixAFormat = 93,
  kMatrixBFormat = 94,
  kRsrc = 99,
  kTfe = 103,
  kLwe = 105,
  kVaddr4 = 107,
  kVaddr11 = 114,
  kRayOriginOut = 115,
  kRayDirectionOut = 116,
  kSsamp = 117,
  kSamp = 119,
  kDpp8 = 120,
  kVdstX = 121,
  kVdstY = 122,
  kSrc0XModifiers = 123,
  kSrc0X = 124,
  kSrc1XModifiers = 125,
  kVsrc1X = 126,
  kSrc0YModifiers = 127,
  kSrc0Y = 128,
  kSrc1YModifiers = 129,
  kVsrc1Y = 130,
  kVsrc2Y = 131,
  kSrc2Y = 132,
  kVsrc2X = 134,
  kSrc2X = 135,
  kLiteralX = 136,
  kUnnamed = 138,
};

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
