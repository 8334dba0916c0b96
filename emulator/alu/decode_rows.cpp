// Finds an instruction's row, and binds its operands and modifiers to it.
#include <algorithm>
#include <bit>
#include <string>

#include "emulator/alu/decoders.h"
#include "emulator/alu/lane_step.h"
#include "emulator/numbers/float_formats.h"
#include "support/name_pattern.h"

namespace wavecnt::inline emulator {
namespace {

constexpr int64_t kSdwaWholeWord = 6;

bool IsInlineInteger(const MachineOperand& operand) {
  return operand.kind == MachineOperand::Kind::kNumber && operand.number >= -16 && operand.number <= 64;
}

// LLVM gives an inline constant by its value, in the type of its operand.
bool IsInlineHalf(const MachineOperand& operand, AluType type) {
  constexpr std::array kF16Magnitudes = {0x3800, 0x3c00, 0x4000, 0x4400, 0x3118};
  constexpr std::array kBf16Magnitudes = {0x3f00, 0x3f80, 0x4000, 0x4080, 0x3e22};
  const auto& magnitudes = type == AluType::kF16 ? kF16Magnitudes : kBf16Magnitudes;
  const bool is_negative_reciprocal = operand.number == (magnitudes.back() | 0x8000);
  return operand.kind == MachineOperand::Kind::kNumber && !is_negative_reciprocal &&
         std::ranges::count(magnitudes, operand.number & ~int64_t{0x8000}) > 0;
}

// One operation of an instruction: all of it, or half of a VOPD.
struct OperationOperands {
  const AluRow& row;
  const MachineOperand& destination;
  std::vector<SourceOperand> sources;
  size_t first_source = 0;  // Which of the instruction's sources the first of those is.
};

class RowBinder {
 public:
  explicit RowBinder(const AluInstruction& instruction)
      : machine_(instruction.machine), target_(instruction.target), behavior_(target_), name_(instruction.name) {}

  std::unique_ptr<Arithmetic> Bind() {
    if (!(name_.starts_with("V_DUAL_") ? BindDual() : BindSingle())) return nullptr;
    if (HasDpp()) {
      program_.dpp = DppPattern::Of(machine_, target_);
      if (!program_.dpp) return nullptr;
    }
    return MakeLaneComputation(std::move(program_), target_);
  }

 private:
  std::string RowName() const {
    const auto replacing = [&](std::string_view opening, const char* with) {
      return with + std::string(name_.substr(opening.size()));
    };
    if (name_ == "S_CVT_HI_F32_F16") return "V_CVT_F32_F16";
    if (NameMatches(name_, "S_*_F16 S_*_F32 S_CVT_*")) return replacing("S_", "V_");
    if (name_.starts_with("V_S_")) return replacing("V_S_", "V_");
    if (name_.starts_with("V_PK_")) return replacing("V_PK_", "V_");
    if (name_.starts_with("V_CMPX_")) return replacing("V_CMPX_", "V_CMP_");
    // On gfx8 these names are for the opcodes with a carry.
    const bool has_carry = machine_.Find(Field::kSdst) != nullptr || machine_.op.Writes(Registers(kVcc));
    if (has_carry && NameMatches(name_, "V_ADD_U32 V_SUB_U32 V_SUBREV_U32"))
      return std::string(name_.substr(0, name_.size() - 3)) + "CO_U32";
    return std::string(name_);
  }

  bool BindSingle() {
    const AluRow* row = FindRow(RowName());
    if (row == nullptr) return false;
    program_.is_scalar = name_.starts_with("S_") || name_.starts_with("V_S_");
    // movreld has its destination among its inputs.
    const std::span<const MachineOperand> operands = machine_.operands;
    OperationOperands operation = {*row, operands[0],
                                   SourcesAmong(operands.subspan(row->result == AluType::kNone ? 0 : 1))};
    if (name_ == "S_CVT_HI_F32_F16") operation.sources[0].modifiers |= SourceOperand::kOpSel;
    if (name_.starts_with("V_PK_")) return AddPackedStep(operation, false) && AddPackedStep(operation, true);
    if (!row->Has(RowTrait::kEachSource)) return AddStep(operation);
    if (operation.sources.size() != 2 || machine_.Number(Field::kDstSel, kSdwaWholeWord) != kSdwaWholeWord)
      return false;
    for (size_t half = 0; half < 2; ++half) {
      if (!AddStep({*row, operands[0], {operation.sources[half]}, half})) return false;
      PlaceInHalf(half == 1);
    }
    return true;
  }

  bool BindDual() {
    return std::ranges::all_of(HalvesOfDual(machine_), [&](const DualHalf& half) {
      const AluRow* row = FindRow(half.name);
      return row != nullptr && AddStep({*row, half.destination, SourcesAmong(half.operands)});
    });
  }

  bool AddStep(OperationOperands operation) {
    const AluRow& row = operation.row;
    LaneStep& step = program_.steps.emplace_back(LaneStep{.row = row});
    if (row.Has(RowTrait::kFloatDot) && behavior_.dots_flush) step.row.traits.Add(RowTrait::kFlushes);
    if (machine_.Find(Field::kTruthTable) != nullptr)
      step.row.setting = static_cast<uint32_t>(machine_.Number(Field::kTruthTable));
    if (row.result != AluType::kNone && !PlaceValue(operation, step)) return false;
    if (row.has_flag) PlaceFlag(step);
    if (row.Has(RowTrait::kAccumulates)) {
      operation.sources.resize(2);
      operation.sources.push_back({operation.destination, step.place.first_bit == 16 ? SourceOperand::kOpSel : 0});
    }
    return AddSources(operation, step) && ReadOutputModifiers(step);
  }

  bool AddSources(const OperationOperands& operation, LaneStep& step) const {
    const AluRow& row = operation.row;
    size_t operands_used = 0;
    for (size_t index = 0; index < kMostRowSources && row.sources[index] > AluType::kImplied; ++index) {
      const AluType type = row.sources[index];
      const size_t operand = row.Has(RowTrait::kTwoPairs) ? index / 2 : index;
      std::optional<LaneSource> source;
      if (operand < operation.sources.size()) {
        source = ReadSource(operation.sources[operand], index, step);
        if (source && !ApplyExtension(operation.sources[operand], operation.first_source + operand, *source))
          return false;
        operands_used = operand + 1;
      } else if (type == AluType::kBit) {
        source = {.uniform = UniformSource::InRegisters(Registers(kVcc, target_.wave_size / 32)), .type = type};
      }
      if (!source) return false;
      step.sources[step.source_count++] = *source;
    }
    return operands_used == operation.sources.size();
  }

  std::optional<LaneSource> ReadSource(SourceOperand operand, size_t index, LaneStep& step) const {
    const AluRow& row = step.row;
    AluType type = row.sources[index];
    if (row.Has(RowTrait::kTwoPairs) && index < 4) return ReadPair(operand, type, index % 2 == 1);
    if (row.Has(RowTrait::kSignsInNeg)) {
      step.row.setting |= (operand.Has(SourceOperand::kNeg) ? 1U : 0U) << index;
      operand.modifiers = 0;
    }
    if (row.Has(RowTrait::kMixed) && !operand.Has(SourceOperand::kOpSelHi)) {
      if (IsInlineHalf(operand.operand, type)) operand.operand.number = InlineSingle(operand.operand.number, type);
      type = AluType::kF32;
    }
    // An opcode on 16-bit integers gets a float constant in its 32-bit form, though LLVM decodes the 16-bit one.
    const bool is_integer = type == AluType::kShort && !(index == 0 && name_.ends_with("_CLASS_F16"));
    if (is_integer && IsInlineHalf(operand.operand, AluType::kF16)) {
      if (!HasLiteral()) {
        operand.operand.number = InlineSingle(operand.operand.number, AluType::kF16);
      } else if (HasOtherLargeConstant(operand.operand.number)) {
        return std::nullopt;  // Either of the two may be the literal.
      }
    }
    return LaneSource::Of(operand, type, machine_, target_);
  }

  bool HasLiteral() const {
    const bool is_one_word = machine_.whole_name.find("_e32") != std::string_view::npos;
    return !HasDpp() && machine_.op.size > (is_one_word ? 4 : 8);
  }

  bool HasOtherLargeConstant(int64_t number) const {
    return std::ranges::any_of(machine_.operands, [&](const MachineOperand& other) {
      return other.is_value && other.kind == MachineOperand::Kind::kNumber && other.number != number &&
             !IsInlineInteger(other);
    });
  }

  // What SDWA or DPP does to the source at that position. Returns whether it can be done.
  bool ApplyExtension(const SourceOperand& operand, size_t position, LaneSource& source) const {
    const MachineOperand* selector = machine_.Find(position == 0 ? Field::kSrc0Sel : Field::kSrc1Sel);
    if (selector != nullptr && position < 2) source.SelectBySdwa(selector->number, operand.Has(SourceOperand::kSext));
    source.is_permuted = HasDpp() && position == (machine_.op.Has(Trait::kReversedDpp) ? 1 : 0);
    return !source.is_permuted || source.IsVector();
  }

  bool HasDpp() const { return machine_.Find(Field::kDppControl) != nullptr || machine_.Find(Field::kDpp8) != nullptr; }

  // What an inline constant is to a 32-bit float, from what it is to a 16-bit one.
  static uint32_t InlineSingle(int64_t code, AluType type) {
    constexpr uint32_t kReciprocalOfTwoPi = 0x3e22f983;
    const FloatFormat format = type == AluType::kF16 ? FloatFormat::kF16 : FloatFormat::kBf16;
    const auto bits = std::bit_cast<uint32_t>(ValuesOf(format)[static_cast<size_t>(code)]);
    return (bits & 0x7fffff) == 0 ? bits : kReciprocalOfTwoPi;
  }

  // What a packed operand gives to the low or the high operation. Only VOP3P can choose.
  std::optional<LaneSource> ReadPair(const SourceOperand& operand, AluType type, bool is_upper) const {
    const bool is_vop3p = machine_.Find(Field::kOpSelHigh) != nullptr;
    const bool takes_high =
        is_vop3p ? operand.Has(is_upper ? SourceOperand::kOpSelHi : SourceOperand::kOpSel) : is_upper;
    const bool is_negated = operand.Has(is_vop3p && is_upper ? SourceOperand::kAbs : SourceOperand::kNeg);
    std::optional<LaneSource> source = LaneSource::Of({operand.operand}, type, machine_, target_);
    if (!source || (is_negated && !IsFloatType(type))) return std::nullopt;
    source->is_negated = is_negated;
    source->is_absolute = !is_vop3p && operand.Has(SourceOperand::kAbs);
    if (BitsIn(type) == 16) {
      source->SelectHalf(takes_high && !IsRepeatedConstant(operand.operand, type));
    } else if (source->IsVector()) {
      source->vectors = Registers(source->vectors.first + (takes_high ? 1 : 0));
    } else if (takes_high && !behavior_.packed_floats_repeat_scalars) {
      UniformSource& uniform = source->uniform;
      uniform = {.constant = uniform.constant >> 32, .mask = uniform.mask >> 32, .low = uniform.high};
    }
    return source;
  }

  bool IsRepeatedConstant(const MachineOperand& operand, AluType type) const {
    const bool repeats = NameMatches(name_, "V_DUAL_* V_DOT2ACC_* V_DOT2_F32_BF16") ||
                         (name_ == "V_PK_FMAC_F16" && behavior_.packed_fmac_repeats_constants);
    return repeats && (IsInlineInteger(operand) || IsInlineHalf(operand, type));
  }

  bool AddPackedStep(const OperationOperands& operation, bool is_upper) {
    const AluRow& row = operation.row;
    LaneStep& step = program_.steps.emplace_back(LaneStep{.row = row});
    if (machine_.Find(Field::kDstSel) != nullptr || machine_.Number(Field::kOutputModifier) != 0) return false;
    std::vector<SourceOperand> operands = operation.sources;
    if (row.Has(RowTrait::kAccumulates)) operands.push_back({operation.destination});
    // Each word of v_pk_mov_b32 is from its own source, and op_sel alone chooses it.
    if (name_ == "V_PK_MOV_B32") operands = {operands[is_upper ? 1 : 0]};
    for (const SourceOperand& operand : operands) {
      std::optional<LaneSource> source =
          ReadPair(operand, row.sources[step.source_count], is_upper && name_ != "V_PK_MOV_B32");
      if (!source || !ApplyExtension(operand, step.source_count, *source)) return false;
      step.sources[step.source_count++] = *source;
    }
    step.place.registers = Registers(operation.destination.registers.first);
    if (BitsIn(row.result) == 16) {
      PlaceInHalf(is_upper);
    } else if (is_upper) {
      ++step.place.registers.first;
    }
    return ReadOutputModifiers(step);
  }

  void PlaceInHalf(bool is_high) {
    ResultPlace& place = program_.steps.back().place;
    place = {place.registers, static_cast<uint8_t>(is_high ? 16 : 0), 16,
             is_high ? RestOfWord::kKept : RestOfWord::kZero};
  }

  bool KeepsOtherHalf(const AluRow& row) const {
    if (program_.is_scalar) return false;
    return target_.Has(Capability::kKeepsUpperHalf) || machine_.Find(Field::kOpSel) != nullptr ||
           row.Has(RowTrait::kMixed) ||
           (behavior_.half_mac_keeps_upper_half && NameMatches(name_, "V_MAC_F16 V_MADAK_F16 V_MADMK_F16"));
  }

  bool PlaceValue(const OperationOperands& operation, LaneStep& step) const {
    const AluRow& row = operation.row;
    ResultPlace& place = step.place;
    place.registers = operation.destination.registers;
    const int word_count = BitsIn(row.result) == 64 ? 2 : 1;
    if (place.registers.empty() ? !program_.is_scalar : place.registers.count != word_count) return false;
    if (machine_.Find(Field::kDstSel) != nullptr) return PlaceBySdwa(row, place);
    if (BitsIn(row.result) != 16) return true;
    const bool is_selected =
        !row.Has(RowTrait::kMixed) && (machine_.Number(Field::kSrc0Modifiers) & SourceOperand::kOpSelHi) != 0;
    const bool is_high = is_selected || operation.destination.half == Half::kHigh || row.Has(RowTrait::kToHighHalf);
    place.first_bit = is_high ? 16 : 0;
    place.width = 16;
    place.rest = KeepsOtherHalf(row) ? RestOfWord::kKept : RestOfWord::kZero;
    return true;
  }

  bool PlaceBySdwa(const AluRow& row, ResultPlace& place) const {
    const int64_t selector = machine_.Number(Field::kDstSel);
    const int64_t rest = machine_.Number(Field::kDstUnused);
    if (selector < kSdwaWholeWord) {
      place.width = selector < 4 ? 8 : 16;
      place.first_bit = static_cast<uint8_t>(place.width * (selector % 4));
      place.rest = static_cast<RestOfWord>(rest);
    }
    return selector <= kSdwaWholeWord && rest <= 2 && BitsIn(row.result) <= 32;
  }

  void PlaceFlag(LaneStep& step) const {
    step.flag_is_exec = name_.starts_with("V_CMPX_");
    if (program_.is_scalar) {
      step.flag_registers = Registers(kScc);
    } else if (const MachineOperand* named = machine_.Find(Field::kSdst)) {
      step.flag_registers = named->registers;
    } else if (!step.flag_is_exec || behavior_.cmpx_writes_vcc) {
      step.flag_registers = Registers(kVcc, target_.wave_size / 32);
    }
  }

  bool ReadOutputModifiers(LaneStep& step) const {
    AluRow& row = step.row;
    const bool clamps = machine_.Number(Field::kClamp) != 0;
    if (IsFloatType(row.result)) {
      step.clamps = clamps;
      // A result of two floats ignores omod.
      if (!row.Has(RowTrait::kEachSource))
        step.output_modifier = static_cast<uint8_t>(machine_.Number(Field::kOutputModifier) & 3);
      return true;
    }
    // On a comparison the bit only asks for exceptions.
    if (!clamps || row.result == AluType::kNone || row.Has(RowTrait::kIgnoresClamp)) return true;
    row.loop = row.clamping_loop;
    return row.loop != nullptr;
  }

  const MachineInstruction& machine_;
  const Target& target_;
  AluBehavior behavior_;
  std::string_view name_;
  LaneProgram program_;
};

}  // namespace

std::unique_ptr<Arithmetic> DecodeByRow(const AluInstruction& instruction) { return RowBinder(instruction).Bind(); }

}  // namespace wavecnt::inline emulator
