// One row applied to its operands. A packed instruction or a VOPD has two such steps, and any other has one.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "emulator/alu/row.h"
#include "emulator/alu/sources.h"
#include "emulator/arithmetic.h"
#include "models/alu_behavior.h"

namespace wavecnt::inline emulator {

// What a result of under 32 bits does to the rest of its register, by SDWA's numbers.
enum class RestOfWord : uint8_t { kZero, kSign, kKept };

struct ResultPlace {
  RegisterRange registers = {};  // Empty if the result is dropped.
  uint8_t first_bit = 0;
  uint8_t width = 32;  // In each register.
  RestOfWord rest = RestOfWord::kZero;
};

struct LaneStep {
  AluRow row;
  std::array<LaneSource, kMostRowSources> sources = {};
  uint8_t source_count = 0;  // Implied parameters come after these.
  ResultPlace place = {};
  RegisterRange flag_registers = {};
  bool flag_is_exec = false;  // Too.
  bool clamps = false;        // A float result.
  uint8_t output_modifier = 0;
};

struct LaneProgram {
  std::vector<LaneStep> steps;  // All read their sources before any writes.
  std::optional<DppPattern> dpp = {};
  bool is_scalar = false;  // It runs once, whatever EXEC is.
};

std::unique_ptr<Arithmetic> MakeLaneComputation(LaneProgram program, const Target& target);

}  // namespace wavecnt::inline emulator
