// The integer instructions that addresses are made of, each as one or two plain operations.
#pragma once

#include <absl/container/inlined_vector.h>

#include <array>
#include <cstdint>

#include "kernel/machine_instruction.h"

namespace wavecnt::inline emulator {

// The sources are a, b and c. One that the instruction lacks is 0, and a carry takes the place of c.
enum class IntegerKind : uint8_t {
  kAdd,          // a + b + c
  kSubtract,     // a - b - c
  kMultiplyAdd,  // a * b + c
  kShiftAdd,     // (a << b) + c
  kShiftOr,      // (a << b) | c
  kAddShift,     // (a + b) << c
  kLogic,
  kShiftRight,
  kMultiplyHigh,
  kMove,
  kSelect,  // a if the flag is set, or else b
  kMinimum,
  kMaximum,
  kReadLane,
  kWriteLane,
  kCompare,
};

struct IntegerSource {
  RegisterRange registers = {};
  uint64_t constant = 0;
};

struct IntegerOp {
  bool IsArithmetic() const { return kind <= IntegerKind::kAddShift; }
  bool IsProduct() const { return kind == IntegerKind::kMultiplyAdd; }
  bool IsCount(size_t source) const {
    using enum IntegerKind;
    return kind == kAddShift ? source == 2
                             : source == 1 && (kind == kShiftAdd || kind == kShiftOr || kind == kShiftRight);
  }
  bool IsPair(size_t source) const { return is_wide && !IsCount(source) && (source == 2 || factor_bits == 64); }

  IntegerKind kind = IntegerKind::kMove;
  bool is_signed = false;
  bool is_wide = false;      // It works on 64 bits.
  uint8_t factor_bits = 32;  // Of a and b.
  uint8_t truth = 0;         // Bit 4a + 2b + c is the result for those bits.
  std::array<IntegerSource, 3> sources = {};
  RegisterRange result = {};
  RegisterRange flag = {};  // The carry or the choice that it reads.
  RegisterRange carry_out = {};
};

// All read their sources before any writes. Empty for any other instruction.
using IntegerOps = absl::InlinedVector<IntegerOp, 1>;

IntegerOps DecodeIntegerOps(const MachineInstruction& instruction, const Target& target);

}  // namespace wavecnt::inline emulator
