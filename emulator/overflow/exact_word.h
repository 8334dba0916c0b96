// A word of a register, with the number that it would hold if registers had no end.
//
// A sum or product that does not fit is no fault yet: it may be the lower half of a pair. So the lower word keeps the
// whole number, and the upper word notes how much of that it has `absorbed`, as a carry, the high half of a product or
// an extended sign. The pair is right if the two agree. No instruction has to be matched with its other half.
#pragma once

#include <array>
#include <cstdint>

#include "emulator/overflow/integer_step.h"
#include "kernel/program.h"

namespace wavecnt::inline emulator {

// How a number lies outside 0 to 2^31 - 1, where signed and unsigned words agree. From the mildest.
enum class WordMisfit : uint8_t { kNone, kNegative, kPastSign, kPastWord };

// The instruction to blame if a word turns out wrong, and its result there.
struct WrapOrigin {
  int64_t value = 0;
  uint32_t word = 0;
  uint32_t at = kNowhere;
  WordMisfit misfit = WordMisfit::kNone;
  bool has_cut_factor = false;  // To 24 bits.
  bool is_carried = false;      // An upper word has been seen to take it over,
  bool is_lost = false;         // ... or to miss it.

  bool exists() const { return misfit != WordMisfit::kNone; }
};

struct ExactWord {
  // A word of which nothing is known but its bits.
  static ExactWord Plain(uint32_t bits) { return {.value = bits, .word = bits, .is_signless = bits >> 31 != 0}; }
  // Constants from here up are markers for lanes to drop, or negative.
  static constexpr uint32_t kLeastMarker = 0x7fff0000;

  bool IsPlain() const {
    return value == word && absorbed == 0 && !origin.exists() && is_signless == (word >> 31 != 0);
  }

  int64_t value = 0;
  uint32_t word = 0;
  uint32_t absorbed = 0;
  bool is_signless = false;  // By itself it may be meant as signed or as unsigned, and is right as it stands.
  WrapOrigin origin = {};
};

using ExactSources = std::array<ExactWord, 3>;

struct ExactPair {
  ExactWord low;
  ExactWord high;
};

// What the marks of the sources' registers add, for one lane.
struct LaneContext {
  uint32_t at = 0;
  std::array<bool, 3> is_guessed = {};  // It comes from data or an argument that was made up.
  std::array<bool, 3> is_bits = {};     // It may hold several fields.
  bool is_remainder = false;            // One source is a multiple of another's quotient.
};

// For the kinds up to kLogic, modulo 2^64.
uint64_t EvaluateInteger(const IntegerOp& op, uint64_t a, uint64_t b, uint64_t c);
// Of the sources' origins, the likeliest to be the fault.
WrapOrigin CulpritAmong(const ExactSources& sources);

// For the kinds up to kMultiplyHigh. A count must have been cut to its bits.
ExactWord CalculateWord(const IntegerOp& op, const ExactSources& sources, const LaneContext& context);
ExactPair CalculatePair(const IntegerOp& op, const ExactSources& low, const ExactSources& high,
                        const LaneContext& context);

// How much the number that was meant exceeds what the pair holds.
inline int64_t ErrorOfPair(const ExactPair& pair) {
  return static_cast<int64_t>(static_cast<uint64_t>(pair.low.value) - pair.low.word -
                              (uint64_t{pair.high.absorbed} << 32));
}
// Makes the pair right as it stands.
void TakeAsItStands(ExactPair& pair);
// Once both halves of a result have been computed, notes whether the upper one has missed what `culprit` lost.
void JudgePair(ExactPair& pair, const WrapOrigin& culprit);

}  // namespace wavecnt::inline emulator
