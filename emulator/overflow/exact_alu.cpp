#include "emulator/overflow/exact_alu.h"

#include <algorithm>

namespace wavecnt::inline emulator {

// One word of a source.
class SourceWord {
 public:
  SourceWord(const IntegerSource& source, int word, const ExactRegisters& exact, const RegisterFile& registers)
      : reg_(word < source.registers.count ? source.registers.first + word : -1),
        exact_(exact),
        registers_(registers),
        uniform_(reg_ < 0        ? static_cast<uint32_t>(source.constant >> 32 * word)
                 : reg_ < kVgpr0 ? registers.scalar(reg_)
                                 : 0) {}

  const RegisterMarks& marks() const {
    static constexpr RegisterMarks kLiteral = {.is_literal = true};
    static constexpr RegisterMarks kMarker = {.kept = UINT64_MAX, .is_literal = true};
    return reg_ >= 0                                                      ? exact_.marks(reg_)
           : uniform_ >= ExactWord::kLeastMarker && uniform_ <= INT32_MAX ? kMarker
                                                                          : kLiteral;
  }
  uint32_t Word(size_t lane) const { return reg_ < kVgpr0 ? uniform_ : registers_.vector(reg_)[lane]; }
  ExactWord Read(size_t lane) const {
    if (reg_ >= 0) return exact_.Read(reg_, lane, registers_);
    return {.value = uniform_, .word = uniform_, .is_signless = uniform_ >= ExactWord::kLeastMarker};
  }
  // No lane's word is larger.
  uint32_t Bound(LaneSet lanes) const {
    if (reg_ < kVgpr0) return uniform_;
    uint32_t bits = 0;
    const LaneWords& words = registers_.vector(reg_);
    ForEachLaneQuickly(lanes, [&](size_t lane) { bits |= words[lane]; });
    return bits;
  }

 private:
  int reg_;
  const ExactRegisters& exact_;
  const RegisterFile& registers_;
  uint32_t uniform_;
};

namespace {

std::array<SourceWord, 3> SourceWordsOf(const IntegerOp& op, int word, const ExactRegisters& exact,
                                        const RegisterFile& registers) {
  const auto source = [&](size_t index) {
    return SourceWord(word == 0 || op.IsPair(index) ? op.sources[index] : IntegerSource(), word, exact, registers);
  };
  return {source(0), source(1), source(2)};
}

}  // namespace

// The sources of one operation, and what follows from their marks alone.
class ExactAlu::Operands {
 public:
  Operands(const IntegerOp& its_op, LaneSet its_lanes, const ExactRegisters& exact, const RegisterFile& its_registers)
      : op(its_op),
        lanes(its_lanes),
        registers(its_registers),
        low(SourceWordsOf(op, 0, exact, registers)),
        high(SourceWordsOf(op, 1, exact, registers)),
        flags(op.flag.empty()         ? 0
              : op.flag.first == kScc ? registers.scalar(kScc)
                                      : registers.Mask(op.flag.first) & lanes) {}

  bool HasKeptWords() const {
    const auto is_kept = [&](const SourceWord& source) { return (source.marks().kept & lanes) != 0; };
    return std::ranges::any_of(low, is_kept) || (op.is_wide && std::ranges::any_of(high, is_kept));
  }

  // Whether plain sources are sure to give a plain result.
  bool StaysSmall() const {
    if (!op.IsArithmetic() && op.kind != IntegerKind::kMultiplyHigh) return true;
    std::array<uint64_t, 3> bounds = {};
    for (size_t index = 0; index < bounds.size(); ++index) bounds[index] = low[index].Bound(lanes);
    const uint64_t factors = bounds[0] | bounds[1];
    if (flags != 0 || (factors | bounds[2]) > INT32_MAX || (op.factor_bits == 24 && factors >> 23 != 0)) return false;
    if (op.kind == IntegerKind::kMultiplyHigh) return bounds[0] * bounds[1] <= UINT32_MAX;
    if ((op.IsCount(1) && bounds[1] > 31) || (op.IsCount(2) && bounds[2] > 31)) return false;
    if (op.kind == IntegerKind::kShiftOr) return (bounds[0] << bounds[1]) <= INT32_MAX;
    if (op.kind != IntegerKind::kSubtract) return EvaluateInteger(op, bounds[0], bounds[1], bounds[2]) <= INT32_MAX;
    uint32_t differences = 0;
    ForEachLane(lanes, [&](size_t lane) { differences |= low[0].Word(lane) - low[1].Word(lane); });
    return differences <= INT32_MAX;
  }

  size_t Chosen(size_t lane) const {
    if (op.kind == IntegerKind::kMove) return 0;
    if (op.kind == IntegerKind::kSelect) return (flags & LaneBit(lane)) != 0 ? 0 : 1;
    const uint32_t sign = op.is_signed ? 1U << 31 : 0;
    return ((low[0].Word(lane) ^ sign) < (low[1].Word(lane) ^ sign)) == (op.kind == IntegerKind::kMinimum) ? 0 : 1;
  }

  // Of the result, or of its lower word.
  RegisterMarks Marks() const {
    const bool chooses = op.kind >= IntegerKind::kMove;
    RegisterMarks marks = chooses && lanes == 1 ? low[Chosen(0)].marks() : RegisterMarks();
    marks.kept = 0;
    for (const SourceWord& source : low) marks.AddGuessesOf(source.marks());
    if (chooses && lanes == 1) return marks;
    for (const SourceWord& source : low) {
      marks.reduced |= source.marks().reduced;
      marks.is_bits = marks.is_bits || (source.marks().is_bits && !op.IsArithmetic());
    }
    marks.SetUpper(Upper());
    return marks;
  }

  RegisterMarks MarksOfHighWord(RegisterMarks marks) const {
    for (const SourceWord& source : high) {
      marks.AddGuessesOf(source.marks());
      marks.reduced |= source.marks().reduced;
    }
    marks.SetUpper(op.factor_bits == 32 ? UpperOfHighProduct() : UpperHalf::kCarry);
    return marks;
  }

  // In a product of an upper word and a lower one, what the lower one has absorbed means nothing.
  bool IsLowerFactor(size_t index) const {
    return op.IsProduct() && index < 2 && UpperOf(index) != UpperHalf::kCarry &&
           UpperOf(1 - index) == UpperHalf::kCarry;
  }

  ExactSources Read(size_t lane) const {
    ExactSources sources = {low[0].Read(lane), low[1].Read(lane), low[2].Read(lane)};
    for (size_t index = 1; index < sources.size(); ++index) {
      if (op.IsCount(index)) sources[index] = ExactWord::Plain(sources[index].word & (op.is_wide ? 63 : 31));
    }
    return sources;
  }

  ExactSources ReadHigh(size_t lane, const ExactSources& low_words) const {
    ExactSources sources = {};
    for (size_t index = 0; index < sources.size(); ++index) {
      if (!op.IsPair(index)) continue;
      ExactPair pair = {low_words[index], high[index].Read(lane)};
      // A compiler that knows a number to be negative extends its sign with a constant.
      const bool is_known_sign = pair.high.word == UINT32_MAX && high[index].marks().upper == UpperHalf::kAsItStands;
      if (is_known_sign || high[index].marks().UpperIn(LaneBit(lane)) == UpperHalf::kUnknown) TakeAsItStands(pair);
      sources[index] = pair.high;
    }
    return sources;
  }

  const IntegerOp& op;
  LaneSet lanes;
  const RegisterFile& registers;
  std::array<SourceWord, 3> low;
  std::array<SourceWord, 3> high;
  LaneSet flags;

 private:
  UpperHalf UpperOf(size_t index) const {
    return op.IsCount(index) ? UpperHalf::kAsItStands : low[index].marks().UpperIn(lanes);
  }

  // The lower half may have read a factor with another sign than this one does.
  UpperHalf UpperOfHighProduct() const {
    bool is_known = true;
    for (const SourceWord& factor : std::span(low).first(2)) {
      // A constant this large is the magic number of a division.
      const bool is_magic = factor.marks().is_literal && !op.is_signed && factor.Bound(lanes) >> 28 != 0;
      is_known = is_known && !is_magic && (factor.marks().guessed() & lanes) == 0;
      if ((factor.marks().kept & lanes) == 0 && factor.Bound(lanes) < ExactWord::kLeastMarker) continue;
      ForEachLane(lanes, [&](size_t lane) {
        const ExactWord word = factor.Read(lane);
        is_known = is_known && (!word.is_signless || (op.is_signed && word.IsPlain() && word.word >> 24 == 255));
      });
    }
    return is_known ? UpperHalf::kProduct : UpperHalf::kUnknown;
  }

  UpperHalf UpperOfProduct() const {
    const UpperHalf a = UpperOf(0);
    const UpperHalf b = UpperOf(1);
    if (a == UpperHalf::kCarry || b == UpperHalf::kCarry) return UpperHalf::kCarry;
    if (std::max(a, b) == UpperHalf::kAsItStands) return a;
    return low[0].Bound(lanes) == 0 || low[1].Bound(lanes) == 0 ? UpperHalf::kAsItStands : UpperHalf::kUnknown;
  }

  UpperHalf Upper() const {
    if (op.kind == IntegerKind::kMultiplyHigh) return UpperOfHighProduct();
    if (op.kind == IntegerKind::kShiftRight)
      return !op.is_wide && op.is_signed && low[1].Bound(lanes) == 31 ? UpperHalf::kCarry : UpperHalf::kUnknown;
    if (op.IsProduct()) return std::max(UpperOfProduct(), UpperOf(2));
    const std::array halves = {UpperOf(0), UpperOf(1), UpperOf(2)};
    const bool mixes_halves = op.kind == IntegerKind::kLogic && std::ranges::count(halves, UpperHalf::kAsItStands) < 2;
    return mixes_halves ? UpperHalf::kUnknown : std::ranges::max(halves);
  }
};

void ExactAlu::Clear() {
  exact_.Clear();
  origin_bits_.clear();
}

uint64_t ExactAlu::BitOfOrigin(const WrapOrigin& origin) {
  if (!origin.exists()) return 0;
  return origin_bits_.try_emplace(origin.at, uint64_t{1} << origin_bits_.size() % 64).first->second;
}

// In h - h / n * n the quotient is of the wrapped h, so the remainder is right as it stands.
bool ExactAlu::IsRemainder(const Operands& operands, const ExactSources& sources) const {
  for (size_t index = 0; index < sources.size(); ++index) {
    const uint64_t others =
        operands.low[(index + 1) % 3].marks().reduced | operands.low[(index + 2) % 3].marks().reduced;
    if (others == 0 || !sources[index].origin.exists()) continue;
    const auto bit = origin_bits_.find(sources[index].origin.at);
    if (bit != origin_bits_.end() && (bit->second & others) != 0) return true;
  }
  return false;
}

RegisterMarks ExactAlu::MarksOfUnfollowed(const RunStep& step, LaneSet lanes, const RegisterFile& registers) {
  RegisterMarks marks = {.unknown_upper = UINT64_MAX, .is_bits = true};
  const bool is_followed = !step.integer_ops.empty();
  for (const uint16_t reg : step.reads()) {
    const RegisterMarks& source = exact_.marks(reg);
    marks.AddGuessesOf(source);
    if (is_followed) continue;
    marks.reduced |= source.reduced;
    ForEachLane(source.kept & (reg < kVgpr0 ? 1 : lanes),
                [&](size_t lane) { marks.reduced |= BitOfOrigin(exact_.Read(reg, lane, registers).origin); });
  }
  if (!step.computation->crosses_lanes) return marks;
  for (LaneSet* guessed : {&marks.from_data, &marks.from_missing}) *guessed = (*guessed & lanes) != 0 ? UINT64_MAX : 0;
  return marks;
}

void ExactAlu::CloseSum(const Carry& carry, size_t lane, bool is_known, const RegisterFile& registers,
                        ExactWord& high) {
  if (exact_.marks(carry.sum_register).serial != carry.sum_serial) return;
  ExactPair pair = {exact_.Read(carry.sum_register, lane, registers), high};
  JudgePair(pair, is_known ? carry.culprits[lane] : WrapOrigin());
  exact_.Amend(carry.sum_register, lane, pair.low);
  high = pair.high;
}

void ExactAlu::CalculateLanes(const Operands& operands, uint32_t at, const Carry* carry_in, ExactLanes* results) {
  const IntegerOp& op = operands.op;
  const std::array is_lower = {operands.IsLowerFactor(0), operands.IsLowerFactor(1)};
  const bool divides = op.kind >= IntegerKind::kLogic;
  LaneContext context = {.at = at};
  ForEachLane(operands.lanes, [&](size_t lane) {
    ExactSources sources = operands.Read(lane);
    for (size_t index = 0; index < sources.size(); ++index) {
      context.is_guessed[index] = (operands.low[index].marks().guessed() & LaneBit(lane)) != 0;
      context.is_bits[index] = operands.low[index].marks().is_bits;
      if (index < is_lower.size() && is_lower[index]) sources[index].absorbed = 0;
    }
    const bool has_lower_half = carry_in != nullptr && (carry_in->lanes & LaneBit(lane)) != 0;
    if (!op.flag.empty()) {
      const uint32_t excess = has_lower_half ? carry_in->excess[lane] : 0;
      sources[2] = ExactWord::Plain(static_cast<uint32_t>(operands.flags >> lane & 1));
      sources[2].absorbed = op.kind == IntegerKind::kAdd ? sources[2].word + excess : sources[2].word - excess;
    }
    context.is_remainder = !divides && IsRemainder(operands, sources);
    ExactPair pair = op.is_wide ? CalculatePair(op, sources, operands.ReadHigh(lane, sources), context)
                                : ExactPair{CalculateWord(op, sources, context), {}};
    const bool is_known = results[0].marks.unknown_upper == 0;
    if (has_lower_half) CloseSum(*carry_in, lane, is_known, operands.registers, pair.low);
    if (!is_known) pair.low.absorbed = 0;
    results[0].Set(lane, pair.low);
    if (op.is_wide) results[1].Set(lane, pair.high);
    for (const ExactWord& source : sources) {
      if (divides && !pair.low.origin.exists()) results[0].marks.reduced |= BitOfOrigin(source.origin);
      if (op.is_wide && (divides || op.IsProduct())) results[1].marks.reduced |= BitOfOrigin(source.origin);
    }
    if (op.carry_out.empty()) return;
    const auto number = [&](size_t index) { return static_cast<uint64_t>(sources[index].value); };
    const uint64_t sum = EvaluateInteger(op, number(0), number(1), number(2));
    carry_out_.lanes |= LaneBit(lane);
    carry_out_.excess[lane] = static_cast<uint32_t>((static_cast<uint64_t>(pair.low.value) - sum) >> 32);
    carry_out_.culprits[lane] = CulpritAmong(sources);
    carry_out_.has_signless = carry_out_.has_signless || sources[0].is_signless || sources[1].is_signless;
  });
}

void ExactAlu::Follow(const IntegerOp& op, uint32_t at, LaneSet lanes, const RegisterFile& registers,
                      ExactLanes* results) {
  const Operands operands(op, lanes, exact_, registers);
  RegisterMarks& marks = results[0].marks;
  marks = operands.Marks();
  if (op.is_wide) results[1].marks = operands.MarksOfHighWord(marks);
  if (op.is_wide && op.kind == IntegerKind::kShiftRight) marks.AddGuessesOf(results[1].marks);
  const Carry* carry = nullptr;
  if (!op.flag.empty()) marks.AddGuessesOf(exact_.marks(op.flag.first));
  if (!op.flag.empty() && op.IsArithmetic()) {
    if (exact_.marks(op.flag.first).is_carry) carry = &carries_.at(op.flag.first);
    // With no negative constant in the lower half, this one is a sign that the compiler has worked out.
    const bool has_known_sign = carry != nullptr && carry->lanes != 0 && !carry->has_signless &&
                                std::ranges::any_of(operands.low, [&](const SourceWord& source) {
                                  return source.marks().is_literal && source.Bound(lanes) == UINT32_MAX;
                                });
    marks.SetUpper(carry == nullptr || has_known_sign || marks.unknown_upper != 0 ? UpperHalf::kUnknown
                                                                                  : UpperHalf::kCarry);
  }
  const bool is_quotient = op.kind == IntegerKind::kMultiplyHigh && marks.unknown_upper != 0;
  const bool has_plain_sources = !operands.HasKeptWords() && (carry == nullptr || carry->lanes == 0);
  if (has_plain_sources && (is_quotient || operands.StaysSmall())) return;
  if (op.kind < IntegerKind::kMove) return CalculateLanes(operands, at, carry, results);
  ForEachLane(lanes, [&](size_t lane) { results[0].Set(lane, operands.low[operands.Chosen(lane)].Read(lane)); });
}

void ExactAlu::MoveLane(const IntegerOp& op, const RegisterFile& registers) {
  const SourceWord source(op.sources[0], 0, exact_, registers);
  const LaneSet exec = registers.exec();
  const size_t named = SourceWord(op.sources[1], 0, exact_, registers).Word(0) % static_cast<size_t>(registers.lanes);
  const size_t lane = op.flag.empty() || exec == 0 ? named : FirstLaneOf(exec);
  ExactLanes& moved = results_[0];
  moved.marks = source.marks();
  moved.marks.kept = 0;
  // The lanes of a register that holds spills have nothing in common.
  if (op.flag.empty()) moved.marks.upper = UpperHalf::kProduct;
  moved.Set(lane, source.Read(lane));
  exact_.Write(op.result.first, LaneBit(lane), moved);
}

void ExactAlu::Compute(const RunStep& step, const RegisterFile& registers) {
  const IntegerOps& ops = step.integer_ops;
  if (!ops.empty() && (ops[0].kind == IntegerKind::kReadLane || ops[0].kind == IntegerKind::kWriteLane))
    return MoveLane(ops[0], registers);
  const LaneSet lanes = step.op.IsValu() ? registers.exec() : 1;
  const RegisterMarks unfollowed = MarksOfUnfollowed(step, lanes, registers);
  carry_out_.lanes = 0;
  carry_out_.has_signless = false;
  const size_t count = lanes == 0 || (!ops.empty() && ops[0].kind == IntegerKind::kCompare) ? 0 : ops.size();
  for (size_t index = 0; index < count; ++index) Follow(ops[index], step.at, lanes, registers, &results_[2 * index]);
  for (const uint16_t reg : step.writes()) {
    const auto is_result = [&](const IntegerOp& op) { return op.result.Contains(reg); };
    if (std::ranges::none_of(ops, is_result)) exact_.Mark(reg, lanes, unfollowed);
  }
  for (size_t index = 0; index < count; ++index) {
    const IntegerOp& op = ops[index];
    for (int word = 0; word < op.result.count; ++word)
      exact_.Write(op.result.first + word, lanes, results_[2 * index + static_cast<size_t>(word)]);
    if (op.carry_out.empty()) continue;
    Carry& carry = carries_[op.carry_out.first];
    carry.lanes = carry_out_.lanes;
    carry.has_signless = carry_out_.has_signless;
    carry.sum_register = op.result.first;
    carry.sum_serial = exact_.marks(op.result.first).serial;
    ForEachLane(carry.lanes, [&](size_t lane) {
      carry.excess[lane] = carry_out_.excess[lane];
      carry.culprits[lane] = carry_out_.culprits[lane];
    });
    exact_.marks(op.carry_out.first).is_carry = true;
  }
}

}  // namespace wavecnt::inline emulator
