// What each instruction computes, as a table. The static analysis and the executor both read it, and nothing else
// does arithmetic for an instruction. An opcode without a row gives an unknown value, never a wrong one.
#pragma once

#include <cstdint>
#include <string_view>

#include "models/operation.h"

namespace wavecnt {

struct ScalarOutcome {
  uint64_t value = 0;
  bool scc = false;
};

// What an instruction leaves in SCC.
enum class SccResult : uint8_t { kUnchanged, kCarry, kChoice, kNotZero, kComparison };

struct Sourced;

struct Semantics {
  ScalarFunction function;
  std::string_view opcodes;  // Patterns of LLVM's names.
  int sources;
  SccResult scc;
  ScalarOutcome (*compute)(const Sourced&);  // Null if the result depends on more than the sources and SCC.
  bool reads_scc = false;
};

const Semantics& SemanticsOf(ScalarFunction function);
// What the opcode of this name computes.
ScalarAction ScalarActionOf(std::string_view opcode);
MaskAction MaskActionOf(std::string_view opcode);
// The action's row must have a `compute`.
ScalarOutcome ComputeScalar(ScalarAction action, uint64_t a, uint64_t b, bool scc);

inline bool IsComparison(ScalarFunction function) { return SemanticsOf(function).scc == SccResult::kComparison; }
inline bool IsSum(ScalarFunction function) { return SemanticsOf(function).scc == SccResult::kCarry; }
inline bool TakenWhenZero(Condition condition) {
  return condition == Condition::kSccZero || condition == Condition::kVccZero || condition == Condition::kExecZero;
}

}  // namespace wavecnt
