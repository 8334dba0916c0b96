// How one instruction makes its values: which formula, from which operands, and between which lanes. It names operands
// by their place, so that instructions that differ only in register numbers have the same one.
#pragma once

#include <array>
#include <cstdint>

namespace wavecnt::inline models {

// Some bits of a register.
struct BitRange {
  uint8_t first = 0;
  uint8_t width = 32;

  bool operator==(const BitRange&) const = default;
};

struct Ingredient {
  enum class Kind : uint8_t {
    kUnknown,
    kOperand,
    kNumber,       // As 64 bits, its sign is extended.
    kUnsigned,     // ... or its high word is 0,
    kLong,         // ... or is the recipe's `high_word`,
    kLowWord,      // ... or is not known.
    kLate,         // An expression, which is one of the operation's `constants` once the whole text has been read.
    kLdsAperture,  // src_shared_base
    kScratchAperture,
  };

  uint32_t number = 0;  // Of an operand or a late constant, its index.
  Kind kind = Kind::kUnknown;
  BitRange bits = {};
  bool extends_sign : 1 = false;
  bool is_absolute : 1 = false;  // These two are of a float.
  bool is_negated : 1 = false;

  bool operator==(const Ingredient&) const = default;
};

// One use of a formula of models/semantics.h.
struct Calculation {
  static constexpr uint8_t kNoOperand = 255;

  uint8_t formula = 0;  // 0 for none: the results are not known.
  uint8_t width = 32;   // 16, 32 or 64
  bool is_signed = false;
  bool clamps = false;
  uint8_t constant = 0;  // A shift, a truth table or a relation, from the opcode or a modifier.
  uint8_t destination = kNoOperand;
  BitRange result = {};  // Where in the destination it goes.
  std::array<Ingredient, 3> sources = {};

  bool operator==(const Calculation&) const = default;
};

// What becomes of a destination's other bits.
enum class OtherBits : uint8_t { kZero, kSign, kKept, kUnknown };

enum class Crossing : uint8_t {
  kNone,
  kDpp,  // The first source comes from the lane that `control` picks.
  kDpp8,
  kReadLane,
  kReadFirstLane,
  kWriteLane,
  kSwap,        // Of two registers, in each lane.
  kSwapRows,    // ... the odd rows of 16 lanes of one with the even rows of the other.
  kSwapHalves,  // ... and likewise by 32 lanes.
  kPermuteRow,
  kPermuteOtherRow,
  kOtherHalf,
  kSwizzle,
  kGather,  // ds_bpermute
};

struct Recipe {
  // A second one is the other half of a VOPD, or of a packed instruction.
  std::array<Calculation, 2> calculations = {};
  OtherBits other_bits = OtherBits::kZero;
  Crossing crossing = Crossing::kNone;
  uint8_t rows = 15;  // These two are DPP's masks of the lanes that it writes.
  uint8_t banks = 15;
  bool reads_zero_if_idle = false;  // From a lane that is absent or inactive. Otherwise nothing is written.
  bool reads_inactive = false;
  uint32_t control = 0;
  uint32_t high_word = 0;
  std::array<uint32_t, 2> offsets = {};  // In bytes, of a ds_* instruction with two.

  bool operator==(const Recipe&) const = default;
};

}  // namespace wavecnt::inline models
