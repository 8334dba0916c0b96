// What each instruction computes, as a table. The static analysis, the simulator and the lanes all read it, and nothing
// else does arithmetic for an instruction. An opcode without a row gives an unknown value, never a wrong one.
#pragma once

#include <cstdint>
#include <string_view>

#include "models/operation.h"
#include "models/word.h"
#include "support/name_pattern.h"

namespace wavecnt::inline models {

// The sources of one calculation. A narrow one has been extended to 32 bits.
struct Sourced {
  const Calculation& how;
  Wide a = {};
  Wide b = {};
  Wide c = {};
  Word flag = {};  // SCC, or this lane's bit of a mask.
  Word lane = {};
  bool wants_flag = true;
};

struct Outcome {
  Wide value = {};
  Word flag = {};
  // Where one of these two is not zero, AMD's manuals differ or a mode decides, and that result is not known.
  Word value_doubt = {};
  Word flag_doubt = {};
  // As a term of unknown inputs, it stands for whatever the hardware gives for them, so only a number can be wrong.
  bool is_float = false;
};

enum class FlagUse : uint8_t { kNone, kReadsScc, kReadsMask };

struct Formula {
  NamePatterns opcodes;  // Of LLVM's names.
  int sources;           // With a lane mask, which is the last.
  Outcome (*compute)(const Sourced&);
  FlagUse flag = FlagUse::kNone;
  bool counts = false;  // It may step a loop's counter.
};

// All but its operands. An opcode with no row gets formula 0.
Calculation CalculationOf(std::string_view opcode);
const Formula& FormulaOf(const Calculation& calculation);

// The scalar analyses follow the first rows, and know each by a name.

// What an instruction leaves in SCC.
enum class SccResult : uint8_t { kUnchanged, kCarry, kChoice, kNotZero, kComparison };

struct Semantics {
  ScalarFunction function;
  SccResult scc;
  Formula formula;  // It has no `compute` if the result depends on more than the sources and SCC.

  bool reads_scc() const { return formula.flag == FlagUse::kReadsScc; }
};

struct ScalarOutcome {
  uint64_t value = 0;
  bool scc = false;
};

const Semantics& SemanticsOf(ScalarFunction function);
// What the opcode of this name computes.
ScalarAction ScalarActionOf(std::string_view opcode);
MaskAction MaskActionOf(std::string_view opcode);
// The action's row must have a `compute`.
Outcome ComputeScalar(ScalarAction action, Wide a, Wide b, Word scc);
ScalarOutcome ComputeScalar(ScalarAction action, uint64_t a, uint64_t b, bool scc);

inline bool IsComparison(ScalarFunction function) { return SemanticsOf(function).scc == SccResult::kComparison; }
inline bool IsSum(ScalarFunction function) { return SemanticsOf(function).scc == SccResult::kCarry; }
inline bool TakenWhenZero(Condition condition) {
  return condition == Condition::kSccZero || condition == Condition::kVccZero || condition == Condition::kExecZero;
}

}  // namespace wavecnt::inline models
