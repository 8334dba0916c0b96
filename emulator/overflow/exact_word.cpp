#include "emulator/overflow/exact_word.h"

#include <algorithm>
#include <cstdlib>
#include <tuple>

namespace wavecnt::inline emulator {
namespace {

// A longer shift is taken to pick a field, as in a hash. A shorter one turns bits or bytes into other units.
constexpr uint32_t kLongestScalingShift = 4;

using SourceNumbers = std::array<uint64_t, 3>;

uint64_t SignExtended(uint32_t word) { return static_cast<uint64_t>(int64_t{static_cast<int32_t>(word)}); }
uint64_t BitsOfPair(const ExactPair& pair) { return pair.low.word | uint64_t{pair.high.word} << 32; }
bool FitsSomeWord(int64_t value) { return value >= INT32_MIN && value <= UINT32_MAX; }

int64_t EvaluateAll(const IntegerOp& op, const SourceNumbers& numbers) {
  return static_cast<int64_t>(EvaluateInteger(op, numbers[0], numbers[1], numbers[2]));
}

WordMisfit MisfitOfValue(int64_t value, uint32_t word) {
  if (static_cast<uint32_t>(value) != word || !FitsSomeWord(value)) return WordMisfit::kPastWord;
  return value < 0 ? WordMisfit::kNegative : value > INT32_MAX ? WordMisfit::kPastSign : WordMisfit::kNone;
}

uint64_t FactorOf(const IntegerOp& op, uint32_t word) {
  if (op.factor_bits != 24) return op.is_signed ? SignExtended(word) : word;
  return op.is_signed ? static_cast<uint64_t>(int64_t{static_cast<int32_t>(word << 8) >> 8}) : word & 0xffffff;
}

// What the hardware computes with, and what was meant.
struct Readings {
  Readings(const IntegerOp& op, const ExactSources& sources, const LaneContext& context) {
    constexpr int64_t kLargestPlainNegative = 1 << 24;
    for (size_t index = 0; index < sources.size(); ++index) {
      const ExactWord& source = sources[index];
      words[index] = source.word;
      as_signed[index] = source.is_signless ? SignExtended(source.word) : static_cast<uint64_t>(source.value);
      as_unsigned[index] = source.is_signless ? source.word : as_signed[index];
      if (op.factor_bits == 24 && index < 2) {
        // Compilers leave out a mask of 24 bits before such a product, so only a count can be too long for it.
        const bool is_count = !context.is_bits[index] && !source.is_signless && source.value == source.word;
        words[index] = FactorOf(op, source.word);
        if (!is_count) as_signed[index] = as_unsigned[index] = words[index];
        has_cut_factor = has_cut_factor || as_signed[index] != words[index];
      } else if (source.is_signless && std::abs(static_cast<int64_t>(as_signed[index])) > kLargestPlainNegative) {
        is_ambiguous = true;
      }
    }
  }

  SourceNumbers words = {};
  SourceNumbers as_signed = {};
  SourceNumbers as_unsigned = {};
  bool is_ambiguous = false;
  bool has_cut_factor = false;
};

// A made-up number may be added to an offset that has overflowed, but must play no other part.
bool RestsOnGuess(const IntegerOp& op, const ExactSources& sources, const LaneContext& context, WordMisfit misfit) {
  const auto is_guess = [&](size_t index) { return context.is_guessed[index] && !sources[index].origin.exists(); };
  if (!is_guess(0) && !is_guess(1) && !is_guess(2)) return false;
  if (op.kind == IntegerKind::kSubtract || misfit > CulpritAmong(sources).misfit) return true;
  if (op.kind == IntegerKind::kAdd || (!is_guess(0) && !is_guess(1))) return false;
  return op.kind == IntegerKind::kAddShift ? is_guess(2) : !sources[2].origin.exists();
}

bool PassesAnotherWord(const ExactSources& sources, int64_t value) {
  return std::ranges::none_of(sources, [&](const ExactWord& source) { return source.value >> 32 == value >> 32; });
}

ExactWord Arithmetical(const IntegerOp& op, const ExactSources& sources, const LaneContext& context) {
  const Readings readings(op, sources, context);
  const auto word = static_cast<uint32_t>(EvaluateAll(op, readings.words));
  int64_t value = EvaluateAll(op, readings.as_signed);
  if (readings.is_ambiguous) {
    const int64_t other = EvaluateAll(op, readings.as_unsigned);
    if (FitsSomeWord(value) || FitsSomeWord(other))
      return {.value = word, .word = word, .is_signless = word >= ExactWord::kLeastMarker};
    if (op.IsProduct()) value = other;
  }
  const WordMisfit misfit = MisfitOfValue(value, word);
  const bool sets_top_bit = op.IsCount(1) && sources[1].word == 31;
  if (misfit == WordMisfit::kNone || context.is_remainder || sets_top_bit || RestsOnGuess(op, sources, context, misfit))
    return ExactWord::Plain(word);
  WrapOrigin origin = CulpritAmong(sources);
  origin.is_lost = false;
  if (misfit > origin.misfit ||
      (origin.is_carried && op.kind == IntegerKind::kAdd && PassesAnotherWord(sources, value)))
    origin = {value, word, context.at, misfit, readings.has_cut_factor};
  return {.value = value, .word = word, .origin = origin};
}

// A mask that leaves the upper bits, as for alignment, leaves an overflow too.
ExactWord Logical(const IntegerOp& op, const ExactSources& sources, const LaneContext& context) {
  const Readings readings(op, sources, context);
  const auto word = static_cast<uint32_t>(EvaluateAll(op, readings.words));
  const int64_t value = EvaluateAll(op, readings.as_signed);
  const WrapOrigin origin = CulpritAmong(sources);
  if (readings.is_ambiguous || !origin.exists() || (value >= 0 && value <= INT32_MAX)) return ExactWord::Plain(word);
  return {.value = value, .word = word, .origin = origin};
}

ExactWord ShiftedRight(const IntegerOp& op, const ExactWord& source, uint32_t count) {
  if (count == 0) return source;
  ExactWord result = ExactWord::Plain(static_cast<uint32_t>(FactorOf(op, source.word) >> count));
  if (op.is_signed && count == 31) {
    result.absorbed = source.is_signless ? static_cast<uint32_t>(source.value >> 32) : result.word;
    return result;
  }
  const bool scales = source.value < 0 ? op.is_signed && FitsSomeWord(source.value) : count <= kLongestScalingShift;
  const int64_t value = source.value >> count;
  if (!scales || source.is_signless || !source.origin.exists() || value == result.word) return result;
  result = {.value = value, .word = result.word, .origin = source.origin};
  if (value >= 0) result.origin.misfit = WordMisfit::kPastWord;
  return result;
}

uint32_t AbsorbedBy(const IntegerOp& op, const ExactSources& sources) {
  const auto& [a, b, c] = sources;
  if (op.IsProduct()) return a.absorbed * b.word + a.word * b.absorbed + c.absorbed;
  if (op.kind == IntegerKind::kLogic) return a.absorbed + b.absorbed + c.absorbed;
  return static_cast<uint32_t>(
      EvaluateInteger(op, a.absorbed, op.IsCount(1) ? b.word : b.absorbed, op.IsCount(2) ? c.word : c.absorbed));
}

// Sets the words, and what the upper one must have absorbed for the pair to mean `meant`.
ExactPair PairMeaning(uint64_t meant, uint64_t bits, ExactWord low, const WrapOrigin& culprit) {
  const auto value = static_cast<uint64_t>(low.value);
  low.value = static_cast<int64_t>(value + SignExtended(static_cast<uint32_t>(meant - value)));
  ExactPair pair = {low, ExactWord::Plain(static_cast<uint32_t>(bits >> 32))};
  pair.high.absorbed = pair.high.word + static_cast<uint32_t>((static_cast<uint64_t>(low.value) - meant) >> 32);
  JudgePair(pair, culprit);
  return pair;
}

// Compilers scale a signed index by shifting it down from the upper word.
ExactPair PairShiftedRight(const IntegerOp& op, const ExactPair& source, uint32_t count) {
  const uint64_t whole = BitsOfPair(source);
  const uint64_t bits = op.is_signed ? static_cast<uint64_t>(static_cast<int64_t>(whole) >> count) : whole >> count;
  const ExactPair plain = {ExactWord::Plain(static_cast<uint32_t>(bits)),
                           ExactWord::Plain(static_cast<uint32_t>(bits >> 32))};
  const ExactWord& index = source.high;
  const bool scales_index = source.low.IsPlain() && source.low.word == 0 && count <= 32 && count >= 16;
  if (!scales_index || index.is_signless || !index.origin.exists()) return plain;
  const uint64_t meant = static_cast<uint64_t>(index.value) << (32 - count);
  return PairMeaning(meant, bits,
                     {.value = static_cast<int64_t>(meant), .word = plain.low.word, .origin = index.origin},
                     index.origin);
}

}  // namespace

uint64_t EvaluateInteger(const IntegerOp& op, uint64_t a, uint64_t b, uint64_t c) {
  switch (op.kind) {
    case IntegerKind::kAdd:
      return a + b + c;
    case IntegerKind::kSubtract:
      return a - b - c;
    case IntegerKind::kMultiplyAdd:
      return a * b + c;
    case IntegerKind::kShiftAdd:
      return (a << (b & 63)) + c;
    case IntegerKind::kShiftOr:
      return a << (b & 63) | c;
    case IntegerKind::kAddShift:
      return (a + b) << (c & 63);
    default:
      uint64_t bits = 0;
      for (unsigned row = 0; row < 8; ++row) {
        if ((op.truth >> row & 1) != 0)
          bits |= ((row & 4) != 0 ? a : ~a) & ((row & 2) != 0 ? b : ~b) & ((row & 1) != 0 ? c : ~c);
      }
      return bits;
  }
}

WrapOrigin CulpritAmong(const ExactSources& sources) {
  const auto rank = [](const ExactWord& source) {
    const WrapOrigin& origin = source.origin;
    return std::tuple(origin.is_lost, origin.misfit > WordMisfit::kNegative && !origin.is_carried, origin.misfit);
  };
  return std::ranges::max_element(sources, {}, rank)->origin;
}

ExactWord CalculateWord(const IntegerOp& op, const ExactSources& sources, const LaneContext& context) {
  if (op.kind == IntegerKind::kShiftRight) return ShiftedRight(op, sources[0], sources[1].word);
  if (op.kind == IntegerKind::kMultiplyHigh) {
    ExactWord high =
        ExactWord::Plain(static_cast<uint32_t>(FactorOf(op, sources[0].word) * FactorOf(op, sources[1].word) >> 32));
    high.absorbed = high.word;
    return high;
  }
  ExactWord result =
      op.kind == IntegerKind::kLogic ? Logical(op, sources, context) : Arithmetical(op, sources, context);
  result.absorbed = AbsorbedBy(op, sources);
  return result;
}

ExactPair CalculatePair(const IntegerOp& op, const ExactSources& low, const ExactSources& high,
                        const LaneContext& context) {
  if (op.kind == IntegerKind::kShiftRight) return PairShiftedRight(op, {low[0], high[0]}, low[1].word);
  SourceNumbers bits = {};
  SourceNumbers meant = {};
  ExactSources wrong = {};
  for (size_t index = 0; index < low.size(); ++index) {
    const ExactPair pair = {low[index], high[index]};
    bits[index] = op.IsPair(index) ? BitsOfPair(pair) : FactorOf(op, pair.low.word);
    meant[index] = bits[index];
    if (!pair.low.origin.exists() || context.is_remainder) continue;
    if (op.IsPair(index)) meant[index] += static_cast<uint64_t>(ErrorOfPair(pair));
    if (!op.IsPair(index) && !pair.low.is_signless) meant[index] = static_cast<uint64_t>(pair.low.value);
    if (meant[index] != bits[index]) wrong[index] = pair.low;
  }
  const auto result = static_cast<uint64_t>(EvaluateAll(op, bits));
  // A longer shift packs fields, and leaves nothing in the lower word.
  if (op.IsCount(1) && low[1].word >= 32)
    return PairMeaning(result, result, ExactWord::Plain(static_cast<uint32_t>(result)), {});
  return PairMeaning(static_cast<uint64_t>(EvaluateAll(op, meant)), result, CalculateWord(op, low, context),
                     CulpritAmong(wrong));
}

void TakeAsItStands(ExactPair& pair) { pair.high.absorbed += static_cast<uint32_t>(ErrorOfPair(pair) >> 32); }

void JudgePair(ExactPair& pair, const WrapOrigin& culprit) {
  ExactWord& low = pair.low;
  const int64_t error = ErrorOfPair(pair);
  if (error != 0 && culprit.exists()) {
    // Compilers use v_mad_u64_u32 for signed products of 32 bits too, and drop the upper word.
    if (culprit.misfit == WordMisfit::kNegative && low.origin.misfit == WordMisfit::kPastWord && low.value > 0) return;
    low.origin = culprit;
    low.origin.is_lost = true;
    low.origin.is_carried = false;
    return;
  }
  TakeAsItStands(pair);
  low.origin.is_carried = true;
  low.origin.is_lost = false;
  // A difference of two long numbers may fit in a word, though the lower word has known only a part of one of them.
  const auto number = static_cast<int64_t>(BitsOfPair(pair));
  if (FitsSomeWord(number) && number != low.value) low.is_signless = true;
}

}  // namespace wavecnt::inline emulator
