// One matrix instruction, ready to run: D = A * B + C, in every lane whatever EXEC says.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include "emulator/arithmetic.h"
#include "emulator/matrix/layouts.h"

namespace wavecnt::inline emulator {

// A or B.
struct MatrixFactor {
  int first_register = 0;
  int bits = 0;
  std::span<const float> values = {};  // By code. Empty if an item is the upper part of a float, or is a double.
  uint32_t kept_bits = UINT32_MAX;     // Of each word.
  uint32_t flipped_bits = 0;           // The signs in each word, or in the upper word of a double, that are negated.
  int blgp = 0;
};

enum class SumType : uint8_t { kF64, kF32, kF16, kBf16, kI32 };

// C or D.
struct MatrixSum {
  SumType type = SumType::kF32;
  int first_register = 0;
  std::optional<uint64_t> constant = {};  // Every item, in place of registers.
  std::optional<int> half = {};           // Each 16-bit item has a register to itself, and takes this half of it.
  bool is_absolute = false;
  bool is_negated = false;
};

struct MatrixScales {
  std::span<const float> values = {};
  std::optional<int> first_register = {};
  int scalar_shift = 0;  // One byte of a scalar register is the scale of everything,
  float constant = 1;    // as is this if there is no register.
  ScaleLayout layout = {};
};

struct MatrixProduct {
  ProductLayout layout;
  MatrixFactor a;
  MatrixFactor b;
  MatrixSum c;
  MatrixSum d;
  // Of a sparse A.
  int index_register = 0;
  int first_index_bit = 0;
  // So many values of k share a scale; 0 if there are none.
  size_t scale_block = 0;
  MatrixScales a_scales;
  MatrixScales b_scales;
  bool clamps = false;               // An integer sum saturates.
  bool obeys_denormal_mode = false;  // For A and B.
  bool flushes_denormals = false;    // See MatrixCore.
  float least_normal_factor = 0;
};

std::unique_ptr<Arithmetic> MakeComputation(MatrixProduct product);

}  // namespace wavecnt::inline emulator
