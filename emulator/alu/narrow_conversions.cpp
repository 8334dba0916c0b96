// Conversions to and from fp8, fp6 and fp4, and those with stochastic rounding. There are over a hundred, and each
// name says all that one does:
//
//   V_CVT_[SCALEF32_ | SCALE_][SR_][PK_ | PK8_ | PK16_ | PK32_ | 2XPK16_]<to>_<from>
//
// The sources are the values, then the random word, then the scale. Values lie side by side from bit 0 of a tuple.
#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "emulator/alu/bit_math.h"
#include "emulator/alu/decoders.h"
#include "emulator/alu/lane_words.h"
#include "emulator/alu/sources.h"
#include "emulator/numbers/float_formats.h"
#include "models/alu_behavior.h"

namespace wavecnt::inline emulator {
namespace {

// Empty for a 32-bit float.
using ElementFormat = std::optional<FloatFormat>;

size_t ElementWidth(ElementFormat format) { return format ? static_cast<size_t>(WidthOf(*format)) : 32; }

enum class ScaleKind : uint8_t {
  kNone,
  kExponent,  // Of a float.
  kByte,      // Of a word in some lane, as the matrix instructions lay their scales out.
};

struct NarrowConversion {
  bool widens() const { return ElementWidth(from) < ElementWidth(to); }

  ElementFormat from = {};
  ElementFormat to = {};
  size_t count = 1;
  ScaleKind scale_kind = ScaleKind::kNone;
  bool is_stochastic = false;
  size_t value_sources = 1;  // With two, the values come from each in turn.

  std::vector<LaneSource> sources = {};
  std::optional<DppPattern> dpp = {};
  uint32_t scale_selector = 0;
  int result = 0;
  size_t result_first_bit = 0;  // The other bits of a result of less than a word are kept.
};

bool Consume(std::string_view& name, std::string_view opening) {
  if (!name.starts_with(opening)) return false;
  name.remove_prefix(opening.size());
  return true;
}

bool ConsumeFormat(std::string_view& name, bool fp8_is_fnuz, ElementFormat& format) {
  using enum FloatFormat;
  const std::array<std::pair<std::string_view, ElementFormat>, 8> formats = {{{"F32", std::nullopt},
                                                                              {"F16", kF16},
                                                                              {"BF16", kBf16},
                                                                              {"FP8", fp8_is_fnuz ? kFp8Fnuz : kFp8},
                                                                              {"BF8", fp8_is_fnuz ? kBf8Fnuz : kBf8},
                                                                              {"FP6", kFp6},
                                                                              {"BF6", kBf6},
                                                                              {"FP4", kFp4}}};
  for (const auto& [spelling, named] : formats) {
    format = named;
    if (Consume(name, spelling)) return true;
  }
  return false;
}

std::optional<NarrowConversion> ConversionNamed(std::string_view name, bool fp8_is_fnuz) {
  if (!Consume(name, "V_CVT_")) return std::nullopt;
  NarrowConversion conversion;
  if (Consume(name, "SCALEF32_")) conversion.scale_kind = ScaleKind::kExponent;
  if (Consume(name, "SCALE_")) conversion.scale_kind = ScaleKind::kByte;
  conversion.is_stochastic = Consume(name, "SR_");
  const bool is_interleaved = Consume(name, "2XPK16_");
  constexpr auto kCounts =
      std::to_array<std::pair<std::string_view, size_t>>({{"PK_", 2}, {"PK8_", 8}, {"PK16_", 16}, {"PK32_", 32}});
  for (const auto& [spelling, count] : kCounts) {
    if (Consume(name, spelling)) conversion.count = count;
  }
  if (is_interleaved) conversion.count = 32;
  if (!ConsumeFormat(name, fp8_is_fnuz, conversion.to) || !Consume(name, "_") ||
      !ConsumeFormat(name, fp8_is_fnuz, conversion.from) || !name.empty())
    return std::nullopt;
  if (std::min(ElementWidth(conversion.from), ElementWidth(conversion.to)) > 8 && !conversion.is_stochastic)
    return std::nullopt;
  // A pair of floats is two sources, unless a random word and a scale leave room for only one.
  const bool has_room = !conversion.is_stochastic || conversion.scale_kind == ScaleKind::kNone;
  if (is_interleaved || (conversion.count == 2 && !conversion.from && has_room)) conversion.value_sources = 2;
  return conversion;
}

class NarrowComputation final : public Arithmetic {
 public:
  explicit NarrowComputation(NarrowConversion conversion)
      : conversion_(std::move(conversion)),
        from_width_(ElementWidth(conversion_.from)),
        to_width_(ElementWidth(conversion_.to)),
        values_(conversion_.from ? ValuesOf(*conversion_.from) : std::span<const float>()) {
    crosses_lanes = conversion_.dpp || conversion_.scale_kind == ScaleKind::kByte;
    if (conversion_.is_stochastic) inexactness = Inexactness::kStochastic;
    fills_results = !conversion_.dpp && conversion_.count * to_width_ >= 32;
  }

  void Run(RegisterFile& registers) const override {
    const auto lanes = static_cast<size_t>(registers.lanes);
    const std::optional<DppPattern>& dpp = conversion_.dpp;
    std::array<SourceBuffer, 3> buffers;
    Sources sources = {};
    for (size_t index = 0; index < conversion_.sources.size(); ++index)
      sources[index] = conversion_.sources[index].Fetch(registers, lanes, false, dpp, buffers[index]);
    const size_t bits = conversion_.count * to_width_;
    const size_t word_count = (bits + 31) / 32;
    const uint32_t kept = bits < 32 ? ~(((1U << bits) - 1) << conversion_.result_first_bit) : 0;
    LaneWords* destination = &registers.vector(conversion_.result);
    std::array<LaneWords, 32> results;
    for (size_t word = 0; word < word_count; ++word) {
      for (size_t lane = 0; lane < lanes; ++lane) results[word][lane] = destination[word][lane] & kept;
    }
    const bool saturates = (registers.mode & FloatMode::kSaturatesF16) != 0;
    for (size_t lane = 0; lane < lanes; ++lane) ConvertLane(sources, lane, saturates, results.data());
    const LaneSet writers = dpp ? dpp->Writers(registers.exec()) : registers.exec();
    for (size_t word = 0; word < word_count; ++word) CopyLanes(destination[word], results[word], writers);
  }

 private:
  using Sources = std::array<const LaneWords*, 3>;

  void ConvertLane(const Sources& sources, size_t lane, bool saturates, LaneWords* results) const {
    const double factor = FactorOf(sources, lane);
    uint32_t random = conversion_.is_stochastic ? sources[conversion_.value_sources][0][lane] : 0;
    // Two 16-bit results have half of the random word each.
    const bool splits_random = conversion_.count == 2 && to_width_ == 16;
    const size_t step = conversion_.value_sources - 1;
    for (size_t element = 0; element < conversion_.count; ++element) {
      const double value = ValueAt(sources[element & step], lane, (element >> step) * from_width_) * factor;
      const uint32_t own_random = splits_random ? random >> 16 * element << 16 : random;
      const uint32_t code = !conversion_.to ? std::bit_cast<uint32_t>(static_cast<float>(value))
                            : conversion_.is_stochastic
                                ? NarrowRandomly(value, *conversion_.to, own_random, saturates)
                                : Narrow(value, *conversion_.to, Rounding::kNearestEven, saturates);
      if (!splits_random) random = NextRandomWord(random);
      const size_t bit = conversion_.result_first_bit + element * to_width_;
      results[bit / 32][lane] |= code << bit % 32;
      if (bit % 32 + to_width_ > 32) results[bit / 32 + 1][lane] |= code >> (32 - bit % 32);
    }
  }

  float ValueAt(const LaneWords* words, size_t lane, size_t bit) const {
    uint32_t code = words[bit / 32][lane] >> bit % 32;
    if (bit % 32 + from_width_ > 32) code |= words[bit / 32 + 1][lane] << (32 - bit % 32);
    return values_.empty() ? std::bit_cast<float>(code) : values_[code & (values_.size() - 1)];
  }

  // Widening multiplies by the scale, and narrowing divides by it.
  double FactorOf(const Sources& sources, size_t lane) const {
    if (conversion_.scale_kind == ScaleKind::kNone) return 1;
    const LaneWords& scales = *sources[conversion_.sources.size() - 1];
    const uint32_t code =
        (conversion_.scale_kind == ScaleKind::kByte ? ScaleByte(scales, lane) : scales[lane] >> 23) & 255;
    if (code == 255) return std::numeric_limits<double>::quiet_NaN();
    return std::bit_cast<double>(uint64_t{from_width_ < to_width_ ? 1023 - 127 + code : 1023 + 127 - code} << 52);
  }

  // Both halves of the wave take their scales from the half that the selector's lowest bit names.
  uint32_t ScaleByte(const LaneWords& scales, size_t lane) const {
    const uint32_t selector = conversion_.scale_selector;
    const uint32_t half = lane >= 16 ? 1 : 0;
    const uint32_t byte = from_width_ == 8 ? (selector & 2) + selector / 4
                          : selector < 4   ? (selector & 2) + half
                                           : (selector >> 1 & 1) + 2 * half;
    return scales[lane % 16 + size_t{16} * (selector & 1)] >> 8 * byte;
  }

  NarrowConversion conversion_;
  size_t from_width_;
  size_t to_width_;
  std::span<const float> values_;
};

uint8_t OpSelBit(const MachineInstruction& machine, Field field, int64_t bit = SourceOperand::kOpSel) {
  return (machine.Number(field) & bit) != 0 ? 1 : 0;
}

// Where values that do not fill their register begin.
uint8_t SourceFirstBit(const MachineInstruction& machine, const MachineOperand& operand, size_t bits, bool widens) {
  const uint8_t first = operand.half == Half::kHigh ? 1 : OpSelBit(machine, Field::kSrc0Modifiers);
  if (bits >= 32) return 0;
  if (bits == 16) return 16 * first;
  if (widens && machine.Find(Field::kByteSelect) != nullptr)
    return static_cast<uint8_t>(8 * machine.Number(Field::kByteSelect));
  return static_cast<uint8_t>(8 * first + 16 * OpSelBit(machine, Field::kSrc1Modifiers));
}

size_t ResultFirstBit(const MachineInstruction& machine, size_t bits) {
  const size_t high =
      machine.operands[0].half == Half::kHigh ? 1 : OpSelBit(machine, Field::kSrc0Modifiers, SourceOperand::kOpSelHi);
  if (bits >= 32) return 0;
  if (bits == 16) return 16 * high;
  if (machine.Find(Field::kByteSelect) != nullptr) return static_cast<size_t>(8 * machine.Number(Field::kByteSelect));
  return 16 * high + size_t{8} * OpSelBit(machine, Field::kSrc2Modifiers);
}

bool BindConversionSources(const AluInstruction& instruction, NarrowConversion& conversion) {
  const MachineInstruction& machine = instruction.machine;
  const std::vector<SourceOperand> operands = SourcesAmong(machine.operands);
  const size_t count = conversion.value_sources + (conversion.is_stochastic ? 1 : 0) +
                       (conversion.scale_kind == ScaleKind::kNone ? 0 : 1);
  if (operands.size() < count) return false;
  const size_t value_bits = conversion.count / conversion.value_sources * ElementWidth(conversion.from);
  for (size_t index = 0; index < count; ++index) {
    const size_t bits = index < conversion.value_sources ? value_bits : 32;
    const AluType type = bits == 64 ? AluType::kU64 : bits == 16 ? AluType::kShort : AluType::kWord;
    std::optional<LaneSource> source = LaneSource::Of(operands[index], type, machine, instruction.target);
    if (!source || (bits > 64 && size_t{32} * source->vectors.count < bits)) return false;
    // abs and neg are followed only where a source is one float.
    const bool is_several = index < conversion.value_sources && value_bits != ElementWidth(conversion.from);
    if ((source->is_absolute || source->is_negated) && (is_several || bits < 16)) return false;
    if (index == 0) {
      source->first_bit = SourceFirstBit(machine, operands[0].operand, bits, conversion.widens());
      if (const MachineOperand* selector = machine.Find(Field::kSrc0Sel)) source->SelectBySdwa(selector->number, false);
    }
    conversion.sources.push_back(*source);
  }
  return true;
}

}  // namespace

std::unique_ptr<Arithmetic> DecodeNarrowConversion(const AluInstruction& instruction) {
  const MachineInstruction& machine = instruction.machine;
  std::optional<NarrowConversion> conversion =
      ConversionNamed(instruction.name, AluBehavior(instruction.target).fp8_is_fnuz);
  if (!conversion || !BindConversionSources(instruction, *conversion)) return nullptr;
  // On gfx1250 the clamp bit asks for E5M3, and selectors from 8 for blocks of 16, on which the sources disagree.
  conversion->scale_selector = static_cast<uint32_t>(machine.Number(Field::kScaleSelect));
  if (machine.Number(Field::kClamp) != 0 || machine.Number(Field::kOutputModifier) != 0 ||
      conversion->scale_selector >= 8)
    return nullptr;
  const size_t result_bits = conversion->count * ElementWidth(conversion->to);
  const RegisterRange result = machine.operands[0].registers;
  if (!result.IsVector() || result.count != (result_bits + 31) / 32) return nullptr;
  conversion->result = result.first;
  conversion->result_first_bit = ResultFirstBit(machine, result_bits);
  if (machine.op.Has(Trait::kDpp)) {
    conversion->dpp = DppPattern::Of(machine, instruction.target);
    conversion->sources[0].is_permuted = true;
    if (!conversion->dpp || conversion->sources[0].vectors.count > 2) return nullptr;
  }
  return std::make_unique<NarrowComputation>(*std::move(conversion));
}

}  // namespace wavecnt::inline emulator
