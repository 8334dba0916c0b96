// The kinds of ALU instruction. Each decoder gives null for an opcode of another kind, or a form that it cannot run.
#pragma once

#include <memory>
#include <string_view>

#include "emulator/arithmetic.h"

namespace wavecnt::inline emulator {

struct AluInstruction {
  const MachineInstruction& machine;
  const Target& target;
  std::string_view name;
};

std::unique_ptr<Arithmetic> DecodeScalarInteger(const AluInstruction& instruction);
// Those that have a row: nearly all vector opcodes, and the scalar ones on floats.
std::unique_ptr<Arithmetic> DecodeByRow(const AluInstruction& instruction);
// Those that move words between lanes or registers.
std::unique_ptr<Arithmetic> DecodeLaneMove(const AluInstruction& instruction);
// To and from floats of 8 bits and fewer, and with stochastic rounding.
std::unique_ptr<Arithmetic> DecodeNarrowConversion(const AluInstruction& instruction);

}  // namespace wavecnt::inline emulator
