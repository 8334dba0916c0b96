// The path that all rows share: fetch the sources, run the loop, finish a float as MODE and the modifiers say, and
// put the result in its place. Where none of that is needed, a short path runs the loop straight on the registers.
#include "emulator/alu/lane_step.h"

#include <algorithm>
#include <cfenv>
#include <cmath>

#include "emulator/alu/half_floats.h"
#include "emulator/alu/lane_words.h"
#include "emulator/numbers/float_formats.h"
#include "models/float_mode.h"

namespace wavecnt::inline emulator {
namespace {

// Has the host round as MODE says, while it lives.
class HostRounding {
 public:
  explicit HostRounding(Rounding rounding) : is_changed_(rounding != Rounding::kNearestEven) {
    constexpr std::array kHostModes = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
    if (is_changed_) std::fesetround(kHostModes[Index(rounding)]);
  }
  HostRounding(const HostRounding&) = delete;
  HostRounding& operator=(const HostRounding&) = delete;
  ~HostRounding() {
    if (is_changed_) std::fesetround(FE_TONEAREST);
  }

 private:
  bool is_changed_;
};

// What MODE, the opcode and its modifiers together make of a float result.
struct FloatFinish {
  Rounding rounding = Rounding::kNearestEven;
  bool flushes = false;
  bool saturates = false;
  bool clamps = false;
  bool clamps_nan = false;
  float factor = 1;
};

// omod, and then clamp.
template <typename T>
T ScaledAndClamped(T value, const FloatFinish& finish) {
  if (finish.factor != 1) value = value == 0 ? 0 : value * finish.factor;
  if (!finish.clamps) return value;
  if (std::isnan(value)) return finish.clamps_nan ? 0 : value;
  return value <= 0 ? 0 : std::min<T>(value, 1);
}

template <typename T>
void FinishWide(LaneWords* words, size_t lanes, const FloatFinish& finish) {
  if (finish.flushes) FlushDenormals(kTypeOf<T>, words, words, lanes);
  if (finish.factor == 1 && !finish.clamps) return;
  const LoopInputs results = {{words}, lanes, 0, false};
  for (size_t lane = 0; lane < lanes; ++lane)
    StoreLane(words, lane, ScaledAndClamped(LoadLane<T>(results, 0, lane), finish));
  if (finish.flushes) FlushDenormals(kTypeOf<T>, words, words, lanes);
}

void RoundToHalves(const AluRow& row, FloatFormat format, LaneWords* words, size_t lanes, const FloatFinish& finish) {
  const bool is_usual = finish.rounding == Rounding::kNearestEven && !finish.saturates;
  if (is_usual && format == FloatFormat::kF16) {
    if (row.computed == AluType::kF64) {
      for (size_t lane = 0; lane < lanes; ++lane) words[0][lane] = SingleToOdd(words[0][lane], words[1][lane]);
    }
    return MapWords(words[0], words[0], lanes, [](uint32_t bits) { return NearestF16(bits); });
  }
  if (is_usual && row.computed == AluType::kF32)
    return MapWords(words[0], words[0], lanes, [](uint32_t bits) { return NearestBf16(bits); });
  const LoopInputs results = {{words}, lanes, 0, false};
  for (size_t lane = 0; lane < lanes; ++lane) {
    const double value =
        row.computed == AluType::kF64 ? LoadLane<double>(results, 0, lane) : LoadLane<float>(results, 0, lane);
    words[0][lane] = Narrow(value, format, finish.rounding, finish.saturates);
  }
}

void FinishHalves(const AluRow& row, LaneWords* words, size_t lanes, const FloatFinish& finish) {
  const FloatFormat format = row.result == AluType::kF16 ? FloatFormat::kF16 : FloatFormat::kBf16;
  RoundToHalves(row, format, words, lanes, finish);
  if (finish.flushes) FlushDenormals(row.result, words, words, lanes);
  if (finish.factor == 1 && !finish.clamps) return;
  const std::span<const float> values = ValuesOf(format);
  for (size_t lane = 0; lane < lanes; ++lane) {
    const auto value = ScaledAndClamped<double>(values[words[0][lane]], finish);
    words[0][lane] = Narrow(value, format, finish.rounding, finish.saturates);
  }
  if (finish.flushes) FlushDenormals(row.result, words, words, lanes);
}

void MergeField(const ResultPlace& place, const uint32_t* old, LaneWords& __restrict words, size_t lanes) {
  const uint32_t field = UINT32_MAX >> (32 - place.width);
  const uint32_t sign = place.rest == RestOfWord::kSign ? 1U << (place.width - 1) : 0;
  const uint32_t first_bit = place.first_bit;
  const uint32_t kept = place.rest == RestOfWord::kKept ? ~(field << first_bit) : 0;
  for (size_t lane = 0; lane < lanes; ++lane)
    words[lane] = (((words[lane] & field) ^ sign) - sign) << first_bit | (old[lane] & kept);
}

void WriteMask(RegisterRange to, LaneSet mask, RegisterFile& registers) {
  for (int word = 0; word < to.count; ++word)
    registers.scalar(to.first + word) = static_cast<uint32_t>(mask >> 32 * word);
}

void PlaceResults(const LaneStep& step, RowResults& results, LaneSet writers, RegisterFile& registers) {
  const ResultPlace& place = step.place;
  const auto lanes = static_cast<size_t>(registers.lanes);
  for (int word = 0; word < place.registers.count; ++word) {
    LaneWords& words = results[static_cast<size_t>(word)];
    const int reg = place.registers.first + word;
    if (place.registers.IsVector()) {
      if (place.width < 32) MergeField(place, registers.vector(reg).data(), words, lanes);
      CopyLanes(registers.vector(reg), words, writers);
    } else {
      MergeField(place, &registers.scalar(reg), words, 1);
      registers.scalar(reg) = words[0];
    }
  }
  if (!step.row.has_flag) return;
  const bool is_scc = step.flag_registers.first == kScc;
  const LaneSet mask = is_scc ? results[kFlagWord][0] & 1 : GatherMask(results[kFlagWord], lanes) & writers;
  WriteMask(step.flag_registers, mask, registers);
  if (step.flag_is_exec) WriteMask(Registers(kExec, registers.lanes / 32), mask, registers);
}

bool ReadsResultOf(const LaneStep& reader, const LaneStep& writer) {
  return std::ranges::any_of(reader.sources,
                             [&](const LaneSource& source) { return source.vectors.Overlaps(writer.place.registers); });
}

// The fields of MODE for a type. With them at kExactMode, the host's arithmetic is the GPU's.
constexpr uint32_t kExactMode = 0xf0;
constexpr uint32_t ModeFieldsOf(AluType type) { return !IsFloatType(type) ? 0 : type == AluType::kF32 ? 0x33 : 0xcc; }

// A step that reads only whole VGPRs, and needs no copy of its result. It is small, since unrolled loops have
// thousands.
struct BareStep {
  static std::optional<BareStep> Of(const LaneStep& step) {
    BareStep bare = {step.row.loop, {kVgpr0, kVgpr0, kVgpr0}, step.place.registers.first};
    if (step.source_count > bare.sources.size() || step.row.sources[step.source_count] == AluType::kImplied)
      return std::nullopt;
    for (size_t index = 0; index < step.source_count; ++index) {
      if (!step.sources[index].IsVector()) return std::nullopt;
      bare.sources[index] = step.sources[index].vectors.first;
    }
    return bare;
  }

  void Run(RegisterFile& registers) const {
    const LoopInputs inputs = {
        {&registers.vector(sources[0]), &registers.vector(sources[1]), &registers.vector(sources[2])},
        static_cast<size_t>(registers.lanes),
        0,
        false};
    loop(inputs, &registers.vector(result));
  }

  LaneLoop loop = nullptr;
  std::array<uint16_t, 3> sources = {};
  uint16_t result = 0;
};

class LaneComputation final : public Arithmetic {
 public:
  LaneComputation(LaneProgram program, const Target& target) : program_(std::move(program)), behavior_(target) {
    const std::vector<LaneStep>& steps = program_.steps;
    step_count_ = static_cast<uint8_t>(steps.size());
    const bool is_in_order = steps.size() == 1 || !ReadsResultOf(steps[1], steps[0]);
    has_short_path_ = is_in_order && !program_.dpp && !program_.is_scalar && std::ranges::all_of(steps, IsPlain);
    for (size_t index = 0; index < steps.size(); ++index) {
      const LaneStep& step = steps[index];
      needs_copy_[index] = !step.row.Has(RowTrait::kWorksInPlace) && ReadsResultOf(step, step);
      if (!needs_copy_[index]) bare_steps_[index] = BareStep::Of(step).value_or(BareStep());
      mode_fields_ |= ModeFieldsOf(step.row.result);
      for (const LaneSource& source : step.sources) mode_fields_ |= ModeFieldsOf(source.type);
      if (step.row.Has(RowTrait::kTranscendental)) inexactness = Inexactness::kTranscendental;
      if (step.row.Has(RowTrait::kFloatDot)) inexactness = Inexactness::kSumOrder;
    }
    crosses_lanes = program_.dpp.has_value();
    fills_results = !program_.dpp && (steps.size() == 2 || steps[0].place.rest != RestOfWord::kKept);
  }

  void Run(RegisterFile& registers) const override {
    const bool is_exact = ((registers.mode ^ kExactMode) & mode_fields_) == 0;
    if (!has_short_path_ || !is_exact || registers.exec() != registers.all_lanes()) return RunInFull(registers);
    for (size_t index = 0; index < step_count_; ++index) {
      if (bare_steps_[index].loop != nullptr) {
        bare_steps_[index].Run(registers);
      } else {
        RunOnRegisters(program_.steps[index], needs_copy_[index], registers);
      }
    }
  }

 private:
  static bool IsPlain(const LaneStep& step) {
    using enum RowTrait;
    const AluRow& row = step.row;
    return !row.has_flag && row.computed == row.result && step.place.registers.IsVector() && step.place.width == 32 &&
           !step.clamps && step.output_modifier == 0 && !row.traits.HasAny({kFlushes, kRoundsTowardZero}) &&
           std::all_of(step.sources.begin(), step.sources.begin() + step.source_count,
                       [](const LaneSource& source) { return source.IsPlain(); });
  }

  bool IsIeee(uint32_t mode) const { return behavior_.has_float_mode_bits && (mode & FloatMode::kIeee) != 0; }

  void RunOnRegisters(const LaneStep& step, bool needs_copy, RegisterFile& registers) const {
    const auto lanes = static_cast<size_t>(registers.lanes);
    alignas(64) std::array<SourceBuffer, kMostRowSources> buffers;
    LoopInputs inputs = {{}, lanes, step.row.setting, IsIeee(registers.mode)};
    for (size_t index = 0; index < step.source_count; ++index) {
      const LaneSource& source = step.sources[index];
      if (source.IsVector()) {
        inputs.sources[index] = &registers.vector(source.vectors.first);
        continue;
      }
      const uint64_t value = source.uniform.Read(registers);
      FillLanes(buffers[index][0], static_cast<uint32_t>(value), lanes);
      if (BitsIn(source.type) == 64) FillLanes(buffers[index][1], static_cast<uint32_t>(value >> 32), lanes);
      inputs.sources[index] = buffers[index].data();
    }
    LaneWords* destination = &registers.vector(step.place.registers.first);
    if (!needs_copy) return step.row.loop(inputs, destination);
    alignas(64) RowResults results;
    step.row.loop(inputs, results.data());
    for (size_t word = 0; word < step.place.registers.count; ++word)
      CopyLanes(destination[word], results[word], registers.all_lanes());
  }

  void RunInFull(RegisterFile& registers) const {
    const LaneSet exec = registers.exec();
    const LaneSet writers = program_.dpp ? program_.dpp->Writers(exec) : exec;
    alignas(64) std::array<RowResults, 2> results;
    for (size_t index = 0; index < program_.steps.size(); ++index)
      Compute(program_.steps[index], registers, results[index].data());
    for (size_t index = 0; index < program_.steps.size(); ++index)
      PlaceResults(program_.steps[index], results[index], writers, registers);
  }

  void Compute(const LaneStep& step, const RegisterFile& registers, LaneWords* results) const {
    const AluRow& row = step.row;
    const size_t lanes = program_.is_scalar ? kLaneBatch : static_cast<size_t>(registers.lanes);
    alignas(64) std::array<SourceBuffer, kMostRowSources> buffers;
    LoopInputs inputs = {{}, lanes, row.setting, IsIeee(registers.mode)};
    for (size_t index = 0; index < step.source_count; ++index) {
      const LaneSource& source = step.sources[index];
      const bool flushes = !row.Has(RowTrait::kKeepsDenormalSources) &&
                           Flushes(row, source.type, FloatMode(registers.mode, IsSingle(source.type)).flushes_inputs);
      inputs.sources[index] = source.Fetch(registers, lanes, flushes, program_.dpp, buffers[index]);
    }
    if (!IsFloatType(row.result)) return row.loop(inputs, results);
    const FloatFinish finish = FinishOf(step, registers.mode);
    const HostRounding rounding(finish.rounding);
    row.loop(inputs, results);
    if (row.result == AluType::kF32) return FinishWide<float>(results, lanes, finish);
    if (row.result == AluType::kF64) return FinishWide<double>(results, lanes, finish);
    FinishHalves(row, results, lanes, finish);
  }

  static bool IsSingle(AluType type) { return type == AluType::kF32; }

  // MODE has no fields for bf16.
  bool Flushes(const AluRow& row, AluType type, bool mode_flushes) const {
    if (!IsFloatType(type)) return false;
    if (row.Has(RowTrait::kFlushes)) return true;
    if (row.Has(RowTrait::kSelects) && !behavior_.selections_flush) return false;
    return mode_flushes && type != AluType::kBf16 && !row.Has(RowTrait::kFloatDot);
  }

  FloatFinish FinishOf(const LaneStep& step, uint32_t mode) const {
    using enum RowTrait;
    const AluRow& row = step.row;
    const FloatMode fields(mode, IsSingle(row.result));
    FloatFinish finish = {.rounding = fields.rounding,
                          .flushes = Flushes(row, row.result, fields.flushes_results),
                          .saturates = (mode & FloatMode::kSaturatesF16) != 0,
                          .clamps = step.clamps,
                          .clamps_nan = !behavior_.has_float_mode_bits || (mode & FloatMode::kDx10Clamp) != 0};
    if (row.traits.HasAny({kRoundsToNearest, kTranscendental, kFloatDot}) || row.result == AluType::kBf16)
      finish.rounding = Rounding::kNearestEven;
    if (row.Has(kRoundsTowardZero)) finish.rounding = Rounding::kTowardZero;
    const bool scales = !behavior_.has_float_mode_bits || (!IsIeee(mode) && finish.flushes);
    if (step.output_modifier != 0 && scales) {
      constexpr std::array kFactors = {1.0F, 2.0F, 4.0F, 0.5F};
      finish.factor = kFactors[step.output_modifier];
      finish.flushes = true;
    }
    return finish;
  }

  uint32_t mode_fields_ = 0;
  bool has_short_path_ = false;
  uint8_t step_count_ = 0;
  std::array<bool, 2> needs_copy_ = {};
  std::array<BareStep, 2> bare_steps_ = {};  // Without a loop, for a step that is not bare.
  LaneProgram program_;
  AluBehavior behavior_;
};

}  // namespace

std::unique_ptr<Arithmetic> MakeLaneComputation(LaneProgram program, const Target& target) {
  return std::make_unique<LaneComputation>(std::move(program), target);
}

}  // namespace wavecnt::inline emulator
