#include "lanes/executor.h"

#include <optional>

#include "lanes/crossings.h"
#include "models/semantics.h"

namespace wavecnt::inline lanes {

// One step of one wave.
class Executor::Run {
 public:
  Run(const Executor& executor, const Step& step, Wave& wave)
      : executor_(executor),
        values_(executor.values_),
        step_(step),
        op_(executor.slice_.program().op(step.at)),
        wave_(wave),
        exec_(executor.Exec(wave)),
        written_(exec_) {}

  void Forget() {
    // These write every lane, whatever EXEC is.
    if (op_.IsMatrix() || op_.Has(Trait::kLoadsByLane)) written_ = values_.all_lanes();
    for (int index = 0; step_.kind == Step::Kind::kPark && index < step_.slots.count; ++index)
      Whole(step_.slots.first + index) = values_.unknown();
    for (const Operand& operand : op_.operands) {
      if (operand.written) Forget(operand);
    }
  }

  void Call() {
    executor_.slice_.CalleeAt(step_.at).results.ForEach([&](int cell) { Whole(cell) = Unknown(cell); });
  }

  void Park() {
    if (!op_.IsVmem()) Whole(step_.slots.first) = SourceOf(op_.recipe->calculations[0], 0).low;
    for (int index = 0; op_.IsVmem() && index < step_.slots.count; ++index)
      Write(step_.slots.first + index, Read(op_.Find(Role::kData).first + index));
  }

  void Fetch() {
    const RegisterRange destination = op_.Find(Role::kDestination);
    for (int index = 0; index < destination.count; ++index) {
      const int cell = destination.first + index;
      const Word value = index < step_.slots.count ? Read(step_.slots.first + index) : values_.unknown();
      Write(cell, destination.IsVector() || values_.IsUniform(value) ? value : Unknown(cell));
    }
  }

  Word Skips() {
    const Calculation& how = op_.recipe->calculations[0];
    return SourceOf(how, 0).low >> SourceOf(how, 1).low & 1;
  }

  void Load() {
    // One flat address may be of scratch, where each lane has its own bytes.
    const Descriptor& descriptor = executor_.dispatch_.descriptor();
    const bool has_scratch = descriptor.scratch_bytes > 0 || descriptor.has_dynamic_stack;
    const bool may_be_scratch = op_.events.Has(Event::kFlatLds) || (op_.Has(Trait::kGenericFlat) && has_scratch);
    if (op_.Has(Trait::kLoadsByLane) || (may_be_scratch && executor_.dispatch_.is_for_proof())) return Forget();
    const Wide address =
        executor_.AddressOf(wave_, op_, op_.IsSmem() ? ScalarOffsetBytes(executor_.target(), op_) : op_.immediate);
    const RegisterRange destination = op_.Find(Role::kDestination);
    if (!values_.IsUniform(address.low) || !values_.IsUniform(address.high)) {
      if (!executor_.slice_.follows_loads() || !op_.IsVmem()) return Forget();
      for (int index = 0; index < destination.count; ++index)
        Write(destination.first + index, values_.Loaded(address.low + static_cast<uint32_t>(4 * index)));
      return;
    }
    for (int index = 0; index < destination.count; ++index)
      Write(destination.first + index, LoadedFrom({address.low + static_cast<uint32_t>(4 * index), address.high}));
  }

  void Compute() {
    using enum Crossing;
    const Crossing crossing = op_.recipe->crossing;
    if (crossing == kReadLane || crossing == kReadFirstLane) return ReadLane();
    if (crossing == kWriteLane) return WriteLane();
    if (crossing == kSwap || crossing == kSwapRows || crossing == kSwapHalves) return Swap();
    if (crossing != kNone && crossing != kDpp && crossing != kDpp8) return Permute();
    const std::array<Calculation, 2>& halves = op_.recipe->calculations;
    if (halves[1].destination == Calculation::kNoOperand) return Finish(Calculate(halves[0]));
    const auto is_wanted = [&](const Calculation& half) {
      return half.formula != 0 && (step_.results >> half.destination & 1) != 0;
    };
    std::array<Word, 2> results = {values_.unknown(), values_.unknown()};
    for (size_t half = 0; half < 2; ++half) {
      if (is_wanted(halves[half])) results[half] = Calculate(halves[half]).value.low;
    }
    const auto cell = [&](const Calculation& half) {
      return op_.operands[half.destination].registers.first + half.result.first / 32;
    };
    if (cell(halves[0]) == cell(halves[1])) return Write(cell(halves[0]), (results[0] & 0xffff) | results[1] << 16);
    for (size_t half = 0; half < 2; ++half) Write(cell(halves[half]), results[half]);
  }

 private:
  Word& Whole(int cell) { return wave_.cells[executor_.slice_.IndexOf(cell)]; }
  Word Read(int cell) { return cell < kVgpr0 ? Whole(cell) : values_.Under(exec_, Whole(cell)); }

  bool MayHaveCarried(uint32_t sum) {
    const RegisterRange added = op_.Find(Role::kOffset);
    const bool is_whole = added.empty() || op_.Has(Trait::kScalesOffset);
    return HaveLowBitsCarried(executor_.target(), op_, is_whole ? 0 : values_.BitsOf(Read(added.first)).most(), sum);
  }

  Word LoadedFrom(Wide address) {
    const Dispatch& dispatch = executor_.dispatch_;
    const bool is_narrow = op_.access_bytes < 4;
    // A buffer's descriptor may cut the load short, whatever its base is.
    const bool is_by_pointer = !dispatch.is_for_proof() || op_.Find(Role::kAddress).count <= 2;
    std::optional<ConstantPlace> place = is_by_pointer ? dispatch.PlaceOf(values_, address) : std::nullopt;
    const uint32_t offset = place ? place->offset : 0;
    if (place && op_.IsSmem() && MayHaveCarried(offset)) place.reset();
    // The scalar cache ignores the low bits of an address.
    if (place && (is_narrow || op_.IsSmem())) place->offset &= ~3U;
    if (const std::optional<Word> constant = place ? dispatch.Constant(values_, *place) : std::nullopt) {
      if (!is_narrow) return *constant;
      if (op_.IsVmem() && offset % op_.access_bytes != 0) return values_.unknown();
      return BitField(*constant, 8 * (offset & (4U - op_.access_bytes)), 8U * op_.access_bytes,
                      op_.Has(Trait::kSignExtends));
    }
    // A scalar load with no coherence bits is meant for memory that does not change. A proof does not rely on that.
    if (op_.IsSmem() && op_.scope == Scope::kNone && !dispatch.is_for_proof()) {
      return values_.Input(dispatch.has_descriptor() ? Source::kMemory : Source::kLaunch,
                           {address.low, address.high, op_.access_bytes % 4U});
    }
    return values_.Input(Source::kMemory, {address.low, address.high, step_.number + 4, Count()});
  }

  uint32_t Count() {
    if (count_) return *count_;
    const size_t index =
        executor_.unknown_steps_.try_emplace(step_.number, executor_.unknown_steps_.size()).first->second;
    if (index >= wave_.unknowns.size()) wave_.unknowns.resize(index + 1);
    count_ = wave_.unknowns[index]++;
    return *count_;
  }

  Word Unknown(int cell) {
    if (cell >= kVgpr0) return values_.unknown();
    const bool is_address = op_.action.function == ScalarFunction::kGetPc;
    if (is_address && executor_.dispatch_.is_run()) {
      const uint64_t next = executor_.slice_.program().instructions[step_.at].NextAddress();
      return static_cast<uint32_t>(cell == op_.Find(Role::kDestination).first ? next : next >> 32);
    }
    const Word input =
        values_.Input(is_address ? Source::kLaunch : Source::kLanes,
                      {is_address ? step_.at : step_.number, is_address ? 0 : Count(), static_cast<uint32_t>(cell), 1});
    return cell == kScc ? input & 1 : input;
  }

  Word Disputed(int cell) {
    const Word input = values_.Input(Source::kDisputed, {step_.number, Count(), static_cast<uint32_t>(cell)});
    return cell == kScc ? input & 1 : input;
  }

  // Each use gives another value, since two operands that are not known need not be equal.
  Word UnknownOperand() { return values_.Input(Source::kLanes, {step_.number, Count(), unknown_operands_++, 2}); }

  Word IfWritten(Word value) { return may_be_left_ == 0 ? value : Select(may_be_left_, values_.unknown(), value); }

  void Write(int cell, Word value) {
    Word& held = Whole(cell);
    // Only in these cases has the slice kept the old value up to date.
    const bool is_kept =
        step_.is_divergent || (step_.kind == Step::Kind::kCompute && op_.recipe->crossing != Crossing::kNone);
    held = cell < kVgpr0 ? value : values_.Guarded(written_, IfWritten(value), is_kept ? held : values_.unknown());
  }

  void WriteMask(RegisterRange registers, Word flag) {
    const Wide mask = values_.Ballot(IfWritten(flag), written_,
                                     [&](uint32_t half) { return Unknown(kVcc + static_cast<int>(half)); });
    Whole(registers.first) = mask.low;
    if (registers.count > 1) Whole(registers.first + 1) = mask.high;
  }

  void Forget(const Operand& operand) {
    const bool is_mask = op_.IsValu() && (op_.Has(Trait::kCompare) ||
                                          (operand.role == Role::kCarryOut && &operand != op_.operands.data()));
    // An instruction that may be skipped may leave the old bits, even those of the lanes that are not active.
    if (is_mask && wave_.skipping == Skipping::kNo) return WriteMask(operand.registers, values_.unknown());
    const RegisterRange reach = ReachOf(operand);
    for (int cell = reach.first; cell < reach.end(); ++cell) {
      if (executor_.slice_.IndexOf(cell) != 0) Write(cell, Unknown(cell));
    }
  }

  Wide Unmodified(const Ingredient& source) {
    using enum Ingredient::Kind;
    const uint32_t sign = source.number >> 31 != 0 ? UINT32_MAX : 0;
    // The linker has yet to write the number, or a repair may move what it stands for.
    const bool is_open = source.kind != kOperand && !executor_.dispatch_.is_run() &&
                         executor_.slice_.program().instructions[step_.at].has_symbol;
    switch (is_open ? kUnknown : source.kind) {
      case kOperand: {
        const RegisterRange registers = op_.operands[source.number].registers;
        return {Read(registers.first), registers.count > 1 ? Read(registers.first + 1) : 0};
      }
      case kLate:
        if (const std::optional<int64_t> late = op_.constants[source.number])
          return {static_cast<uint32_t>(*late), static_cast<uint32_t>(*late >> 32)};
        break;
      case kNumber:
        return {source.number, sign};
      case kUnsigned:
      case kLong:
        return {source.number, source.kind == kLong ? op_.recipe->high_word : 0};
      case kLowWord:
        return {source.number, UnknownOperand()};
      case kLdsAperture:
      case kScratchAperture: {
        const uint32_t base = source.kind == kLdsAperture ? kLdsBase : kScratchBase;
        return op_.recipe->calculations[0].width == 64 ? Wide{0, base} : Wide{UnknownOperand()};
      }
      default:
        break;
    }
    return op_.IsValu() ? Wide{values_.unknown(), values_.unknown()} : Wide{UnknownOperand(), UnknownOperand()};
  }

  Wide SourceOf(const Calculation& how, size_t index) {
    const Ingredient& source = how.sources[index];
    Wide value = Unmodified(source);
    const bool is_dpp = op_.recipe->crossing == Crossing::kDpp || op_.recipe->crossing == Crossing::kDpp8;
    if (index == 0 && is_dpp) {
      const auto cross = [&](int half) {
        return Cross(values_, executor_.target(), op_, WholeSource(source, half), {}, exec_);
      };
      const Crossed low = cross(0);
      // The 0 that an idle lane gives may go to the other source.
      if (!op_.Has(Trait::kReversedDpp)) value = {low.value, how.width == 64 ? cross(1).value : 0};
      may_be_left_ = low.may_be_left;
      written_ = {exec_.low & low.written.low, exec_.high & low.written.high};
    }
    if (source.bits.first == 32) return {value.high};
    if (source.bits.width < 32)
      value.low = BitField(value.low, source.bits.first, source.bits.width, source.extends_sign);
    if (source.is_absolute) value.low = value.low & INT32_MAX;
    if (source.is_negated) value.low = value.low ^ 1U << 31;
    return value;
  }

  // With the lanes that are not active.
  Word WholeSource(const Ingredient& source, int half = 0) {
    if (source.kind != Ingredient::Kind::kOperand) return values_.unknown();
    return Whole(op_.operands[source.number].registers.first + half);
  }

  Outcome Calculate(const Calculation& how) {
    const Formula& formula = FormulaOf(how);
    const bool is_all_value = how.destination != Calculation::kNoOperand && step_.results == 1U << how.destination;
    Sourced sourced = {
        .how = how, .lane = values_.lane_numbers(), .wants_flag = !is_all_value && !op_.Has(Trait::kDual)};
    if (formula.sources > 0) sourced.a = SourceOf(how, 0);
    if (formula.sources > 1) sourced.b = SourceOf(how, 1);
    if (formula.sources > 2) sourced.c = SourceOf(how, 2);
    if (formula.flag == FlagUse::kReadsScc) sourced.flag = Whole(kScc);
    if (formula.flag == FlagUse::kReadsMask) sourced.flag = values_.LaneBits(sourced.c, exec_);
    return WithoutDoubts(Evaluate(formula, sourced));
  }

  Outcome Evaluate(const Formula& formula, const Sourced& sourced) {
    // A run gives its values new numbers from time to time.
    if (executor_.dispatch_.is_run()) return formula.compute(sourced);
    if (executor_.computed_.empty()) executor_.computed_.resize(executor_.slice_.computing_steps());
    Computed& last = executor_.computed_[step_.rank];
    const std::array sources = {sourced.a.low, sourced.a.high, sourced.b.low, sourced.b.high,
                                sourced.c.low, sourced.c.high, sourced.flag};
    if (last.how != &sourced.how || last.sources != sources) last = {&sourced.how, sources, formula.compute(sourced)};
    return last.outcome;
  }

  // What the hardware makes of a denormal depends on the opcode and on MODE, so it is this step's own value.
  Word DoubtedFloat(Word result, Word doubt, int cell) {
    if (!values_.IsUniform(result)) return values_.unknown();
    if (!step_.modes.denormals) return Disputed(cell);
    const Word input = values_.Input(Source::kLaunch, {result, doubt, step_.number, 3});
    return cell == kScc ? input & 1 : input;
  }

  Outcome WithoutDoubts(Outcome outcome) {
    const auto forget = [&](Word doubt, Word& result, int cell) {
      if (doubt == 0) return;
      if (!outcome.is_float || doubt.is_number() || !values_.IsUniform(doubt)) {
        result = Select(doubt, op_.IsValu() ? values_.unknown() : Disputed(cell), result);
      } else if (executor_.dispatch_.is_for_proof()) {
        result = Select(doubt, DoubtedFloat(result, doubt, cell), result);
      }
    };
    if (outcome.is_float && step_.modes.rounds_otherwise) outcome.value_doubt = 1;
    forget(outcome.value_doubt, outcome.value.low, kNull);
    forget(outcome.value_doubt, outcome.value.high, kTrapBase);
    forget(outcome.flag_doubt, outcome.flag, kScc);
    return outcome;
  }

  Word InDestination(Word value, int cell) {
    const BitRange bits = op_.recipe->calculations[0].result;
    if (bits.width == 32) return value;
    const OtherBits others = op_.recipe->other_bits;
    const Word moved = BitField(value, 0, bits.width, others == OtherBits::kSign) << bits.first;
    if (others != OtherBits::kKept && others != OtherBits::kUnknown) return moved;
    const Word rest = others == OtherBits::kKept ? Read(cell) : values_.unknown();
    return moved | (rest & ~(((1U << bits.width) - 1) << bits.first));
  }

  void Finish(const Outcome& outcome) {
    const Wide old_exec = {Whole(kExec), Whole(kExec + 1)};
    for (size_t index = 0; index < op_.operands.size(); ++index) {
      if ((step_.results >> index & 1) == 0) continue;
      const Operand& operand = op_.operands[index];
      const RegisterRange registers = operand.registers;
      const bool is_destination = index == op_.recipe->calculations[0].destination;
      if (is_destination || (registers.first == kExec && op_.mask_action.form > MaskAction::Form::kPlain)) {
        const bool saves = is_destination && op_.mask_action.form == MaskAction::Form::kSavesExec;
        const Wide value =
            saves ? old_exec : Wide{InDestination(outcome.value.low, registers.first), outcome.value.high};
        // A scalar register holds one value for all lanes.
        const bool fits = registers.IsVector() || (values_.IsUniform(value.low) && values_.IsUniform(value.high));
        Write(registers.first, fits ? value.low : Unknown(registers.first));
        if (registers.count > 1) Write(registers.first + 1, fits ? value.high : Unknown(registers.first + 1));
      } else if (op_.IsValu() && !registers.IsVector()) {
        WriteMask(registers, outcome.flag);
      } else if (registers.first == kScc) {
        Whole(kScc) = outcome.flag;
      } else {
        Forget(operand);
      }
    }
  }

  void ReadLane() {
    const Calculation& how = op_.recipe->calculations[0];
    const int cell = op_.Find(Role::kDestination).first;
    const bool is_first = op_.recipe->crossing == Crossing::kReadFirstLane;
    const auto last = static_cast<uint32_t>(values_.wave_size() - 1);
    const Word lane = is_first ? Word() : SourceOf(how, 1).low & last;
    // The lanes that it may be.
    Wide mask = is_first ? exec_ : lane.is_number() ? ShiftLeft({1}, lane) : values_.all_lanes();
    if (mask.low == 0 && mask.high == 0) mask.low = 1;
    // With no lane active, the first is read.
    const bool may_be_idle = is_first && !executor_.HasActiveLane(wave_);
    if (may_be_idle) mask.low = mask.low | 1;
    const Word value = values_.Under(mask, WholeSource(how.sources[0]));
    if (op_.Find(Role::kDestination).empty()) return;
    if (values_.IsUniform(value)) return Write(cell, value);
    const Lanes lanes = values_.LanesOf(value);
    std::optional<KnownBits> bits;
    for (size_t index = 0; index <= last; ++index) {
      const KnownBits half = values_.BitsOf(index < 32 ? mask.low : mask.high);
      if ((half.most() >> index % 32 & 1) != 0) bits = Either(bits.value_or(lanes[index]), lanes[index]);
      if (is_first && !may_be_idle && (half.least() >> index % 32 & 1) != 0) break;
    }
    const KnownBits known = bits.value_or(KnownBits());
    Write(cell, known.is_exact() ? known.value : WaveValues::With(known, Unknown(cell)));
  }

  void WriteLane() {
    const Calculation& how = op_.recipe->calculations[0];
    const Word lane = SourceOf(how, 1).low & static_cast<uint32_t>(values_.wave_size() - 1);
    const Word value = SourceOf(how, 0).low;
    Word& held = Whole(op_.Find(Role::kDestination).first);
    held = Select(Equal(values_.lane_numbers(), lane), value, held);
  }

  void Swap() {
    const int first = op_.operands[0].registers.first;
    const int second = op_.operands[1].registers.first;
    const Crossing crossing = op_.recipe->crossing;
    const bool is_whole = exec_.low == values_.all_lanes().low && exec_.high == values_.all_lanes().high;
    if (crossing != Crossing::kSwap && !is_whole) return Forget();
    const Wide swapped = crossing == Crossing::kSwap ? Wide{Read(second), Read(first)}
                                                     : SwapLanes(values_, {Read(first), Read(second)},
                                                                 crossing == Crossing::kSwapRows ? 16 : 32);
    Write(first, swapped.low);
    Write(second, swapped.high);
  }

  void Permute() {
    const Calculation& how = op_.recipe->calculations[0];
    const bool gathers = op_.recipe->crossing == Crossing::kGather;
    const Word source =
        op_.IsLds() ? Whole(op_.Find(gathers ? Role::kData : Role::kAddress).first) : WholeSource(how.sources[0]);
    const Wide selectors = gathers       ? Wide{Read(op_.Find(Role::kAddress).first)}
                           : op_.IsLds() ? Wide()
                                         : Wide{SourceOf(how, 1).low, SourceOf(how, 2).low};
    const Crossed crossed = Cross(values_, executor_.target(), op_, source, selectors, exec_);
    written_ = {exec_.low & crossed.written.low, exec_.high & crossed.written.high};
    Write(op_.Find(Role::kDestination).first, crossed.value);
  }

  const Executor& executor_;
  WaveValues& values_;
  const Step& step_;
  const Operation& op_;
  Wave& wave_;
  Wide exec_;
  Wide written_;
  Word may_be_left_ = 0;  // 1 in those of the written lanes that DPP may leave as they were.
  std::optional<uint32_t> count_;
  uint32_t unknown_operands_ = 0;
};

Wave Executor::Start(size_t number) const {
  Wave wave;
  for (const int cell : slice_.cells()) wave.cells.push_back(dispatch_.Initial(values_, number, cell));
  return wave;
}

Word Executor::Skips(const Step& step, Wave& wave) const { return Run(*this, step, wave).Skips(); }

void Executor::Execute(const Step& step, Wave& wave) const {
  using enum Step::Kind;
  Run run(*this, step, wave);
  const Operation& op = slice_.program().op(step.at);
  const Skipping skipping = IsSkippable(op) ? wave.skipping : Skipping::kNo;
  if (skipping == Skipping::kYes) return;
  switch (skipping == Skipping::kNo ? step.kind : kUnknown) {
    case kCompute:
      run.Compute();
      break;
    case kLoad:
      run.Load();
      break;
    case kPark:
      run.Park();
      break;
    case kFetch:
      run.Fetch();
      break;
    case kCall:
      run.Call();
      break;
    default:
      run.Forget();
  }
}

Wide Executor::Exec(const Wave& wave) const {
  return {wave.cells[slice_.IndexOf(kExec)], values_.wave_size() == 64 ? wave.cells[slice_.IndexOf(kExec + 1)] : 0};
}

bool Executor::HasActiveLane(const Wave& wave) const {
  if (!dispatch_.is_for_proof()) return true;
  const Wide exec = Exec(wave);
  if ((values_.BitsOf(exec.low).least() | values_.BitsOf(exec.high).least()) != 0) return true;
  return (wave.not_empty.low != 0 || wave.not_empty.high != 0) && IsWithin(wave.not_empty, exec);
}

Word Executor::Read(const Wave& wave, int cell) const {
  const Word word = wave.cells[slice_.IndexOf(cell)];
  return values_.IsGuarded(word) ? values_.Under(Exec(wave), word) : word;
}

Wide Executor::ReadWide(const Wave& wave, RegisterRange registers) const {
  return {registers.empty() ? 0 : Read(wave, registers.first),
          registers.count > 1 ? Read(wave, registers.first + 1) : 0};
}

Wide Executor::PartOfAddress(const Wave& wave, const Operation& op, const Operand& operand) const {
  const Wide part = ReadWide(wave, operand.registers);
  const bool is_offset = op.IsSmem() ? operand.role == Role::kOffset : operand.registers.IsVector();
  return op.Has(Trait::kScalesOffset) && is_offset ? Wide{part.low * op.access_bytes, part.high} : part;
}

Wide Executor::AddressOf(const Wave& wave, const Operation& op, int64_t offset) const {
  Wide address = {static_cast<uint32_t>(offset), static_cast<uint32_t>(offset >> 32)};
  for (const Operand& operand : op.operands) {
    const bool is_part =
        operand.role == Role::kAddress || operand.role == Role::kOffset || operand.role == Role::kDescriptor;
    if (!is_part) continue;
    const Wide part = PartOfAddress(wave, op, operand);
    // A carry out of a base that is not known would make each offset's upper word another term, and tell nothing.
    address = address.low.is_number() && part.low.is_number() ? address + part
                                                              : Wide{address.low + part.low, address.high + part.high};
  }
  return address;
}

Decision Executor::Taken(const Wave& wave, const Operation& branch) const {
  if (branch.condition == Condition::kDebugger) return {0};
  const Wide tested = ReadWide(wave, TestedBy(branch, target()));
  // Compilers branch on a uniform condition by way of EXEC, where they know that some lane is active.
  const Wide exec = Exec(wave);
  const bool is_of_exec =
      TestedBy(branch, target()).first == kVcc && (tested.low & ~exec.low) == 0 && (tested.high & ~exec.high) == 0;
  const Word flag = is_of_exec && HasActiveLane(wave) ? values_.LaneBits(tested, exec) : values_.unknown();
  return {values_.IsUniform(flag) ? flag : tested.low | tested.high, !TakenWhenZero(branch.condition)};
}

Word Executor::Holds(const Wave& wave, const Fact& fact) const {
  const Word subject =
      fact.registers.empty() ? dispatch_.Argument(values_, fact.argument_offset) : Read(wave, fact.registers.first);
  return ComputeScalar({fact.relation, true}, Wide{subject}, Wide{fact.value}, 0).flag;
}

}  // namespace wavecnt::inline lanes
