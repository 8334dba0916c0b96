#include "emulator/overflow/integer_step.h"

#include <algorithm>
#include <optional>
#include <span>
#include <string>

#include "emulator/alu/sources.h"
#include "support/name_pattern.h"

namespace wavecnt::inline emulator {
namespace {

enum class IntegerTrait : uint8_t { kReversed, kReadsFlag, kCarries };

struct IntegerRow {
  IntegerKind kind;
  EnumSet<IntegerTrait> traits = {};
  uint8_t truth = 0;
};

const IntegerRow* FindIntegerRow(std::string_view name) {
  using enum IntegerKind;
  using enum IntegerTrait;
  static const auto rows = std::to_array<ForNames<IntegerRow>>({
      {"S_ADD_U32 V_ADD_U32 V_ADD_CO_U32", {kAdd, {kCarries}}},
      {"S_ADDC_U32 V_ADDC_U32 V_ADDC_CO_U32 V_ADD_CO_CI_U32", {kAdd, {kReadsFlag, kCarries}}},
      {"S_ADD_I32 S_ADDK_I32 V_ADD_NC_U32 V_ADD_I32 V_ADD_NC_I32 V_ADD3_U32 S_ADD_U64 V_ADD_U64 V_ADD_NC_U64", {kAdd}},
      {"S_SUB_U32 V_SUB_U32 V_SUB_CO_U32", {kSubtract, {kCarries}}},
      {"V_SUBREV_U32 V_SUBREV_CO_U32 V_SUBREV_NC_U32", {kSubtract, {kReversed, kCarries}}},
      {"S_SUBB_U32 V_SUBB_U32 V_SUBB_CO_U32 V_SUB_CO_CI_U32", {kSubtract, {kReadsFlag, kCarries}}},
      {"V_SUBBREV_U32 V_SUBBREV_CO_U32 V_SUBREV_CO_CI_U32", {kSubtract, {kReversed, kReadsFlag, kCarries}}},
      {"S_SUB_I32 V_SUB_NC_U32 V_SUB_I32 V_SUB_NC_I32 S_SUB_U64 V_SUB_U64 V_SUB_NC_U64", {kSubtract}},
      {"S_MUL_I32 S_MULK_I32 V_MUL_LO_U32 V_MUL_LO_I32 V_MAD_U32 V_MUL_U32_U24 V_MUL_I32_I24 V_MAD_U32_U24 "
       "V_MAD_I32_I24 S_MUL_U64 V_MUL_U64 V_MAD_*U64_U32 V_MAD_*I64_I32",
       {kMultiplyAdd}},
      {"S_MUL_HI_* V_MUL_HI_*", {kMultiplyHigh}},
      {"S_LSHL_B32 S_LSHL_B64 V_LSHL_ADD_U32 V_LSHL_ADD_U64 S_LSHL*_ADD_U32", {kShiftAdd}},
      {"V_LSHLREV_B32 V_LSHLREV_B64", {kShiftAdd, {kReversed}}},
      {"V_LSHL_OR_B32", {kShiftOr}},
      {"V_ADD_LSHL_U32", {kAddShift}},
      {"S_LSHR_B32 S_LSHR_B64 S_ASHR_I32 S_ASHR_I64 S_BFE_I64", {kShiftRight}},
      {"V_LSHRREV_B32 V_LSHRREV_B64 V_ASHRREV_I32 V_ASHRREV_I64", {kShiftRight, {kReversed}}},
      {"S_AND_B32 S_AND_B64 V_AND_B32", {kLogic, {}, 0xc0}},
      {"S_ANDN2_B32 S_ANDN2_B64", {kLogic, {}, 0x30}},
      {"S_OR_B32 S_OR_B64 V_OR_B32 V_OR3_B32", {kLogic, {}, 0xfe}},
      {"S_XOR_B32 V_XOR_B32", {kLogic, {}, 0x3c}},
      {"S_NOT_B32 V_NOT_B32", {kLogic, {}, 0x0f}},
      {"V_AND_OR_B32", {kLogic, {}, 0xea}},
      {"V_BITOP3_B32 V_BITOP2_B32", {kLogic}},
      {"S_MOV_B32 S_MOV_B64 S_MOVK_I32 V_MOV_B32 V_MOV_B64 V_PK_MOV_B32 V_ACCVGPR_*", {kMove}},
      {"S_CSELECT_B32 S_CSELECT_B64 S_CMOV_B32 S_CMOV_B64", {kSelect, {kReadsFlag}}},
      {"V_CNDMASK_B32", {kSelect, {kReversed, kReadsFlag}}},
      {"S_MIN_I32 S_MIN_U32 V_MIN_I32 V_MIN_U32", {kMinimum}},
      {"S_MAX_I32 S_MAX_U32 V_MAX_I32 V_MAX_U32", {kMaximum}},
      {"V_READLANE_B32 V_READFIRSTLANE_B32", {kReadLane}},
      {"V_WRITELANE_B32", {kWriteLane}},
      {"*_CMP*_I32 *_CMP*_U32 *_CMP*_I64 *_CMP*_U64", {kCompare}},
  });
  const auto found = std::ranges::find_if(rows, [&](const auto& row) { return NameMatches(name, row.names); });
  return found == rows.end() ? nullptr : &found->value;
}

IntegerSource WordOfSource(const IntegerSource& source, int word) {
  if (source.registers.empty()) return {.constant = source.constant >> 32 * word};
  return {Registers(source.registers.first + word)};
}

class IntegerDecoder {
 public:
  IntegerDecoder(const MachineInstruction& instruction, const Target& target)
      : machine_(instruction), target_(target) {}

  IntegerOps Decode() {
    const std::span<const MachineOperand> operands = machine_.operands;
    const bool changes_words = machine_.op.Has(Trait::kDpp) || machine_.Find(Field::kSrc0Sel) != nullptr ||
                               machine_.Number(Field::kClamp) != 0;
    if (operands.empty() || changes_words) return {};
    if (!machine_.name.starts_with("V_DUAL_")) {
      const bool has_result = machine_.name.find("_CMP") == std::string::npos;
      Add(machine_.name, has_result ? operands[0].registers : RegisterRange(), operands.subspan(has_result ? 1 : 0));
      return ops_;
    }
    for (const DualHalf& half : HalvesOfDual(machine_)) Add(half.name, half.destination.registers, half.operands);
    return ops_;
  }

 private:
  std::optional<IntegerSource> Read(MachineOperand operand, std::string_view name) const {
    if (operand.kind == MachineOperand::Kind::kRegisters) return IntegerSource{operand.registers};
    if (operand.field == Field::kSimm16)
      operand.number = name.ends_with("_U32") ? operand.number & 0xffff : static_cast<int16_t>(operand.number);
    const AluType type = name.find("_I64") != std::string_view::npos ? AluType::kI64 : AluType::kNone;
    const std::optional<UniformSource> uniform = UniformSource::Of(operand, type, machine_, target_);
    if (!uniform || uniform->mask != 0) return std::nullopt;
    return IntegerSource{.constant = uniform->constant};
  }

  void Add(std::string_view name, RegisterRange result, std::span<const MachineOperand> operands) {
    const IntegerRow* row = FindIntegerRow(name);
    if (row == nullptr || (result.empty() && row->kind != IntegerKind::kCompare)) return;
    const std::vector<SourceOperand> sources = SourcesAmong(operands);
    IntegerOp op = {.kind = row->kind,
                    .is_signed = NameMatches(name, "*_I32 *_I64 *_I24"),
                    .is_wide = result.count == 2 || name.ends_with("64"),
                    .factor_bits = static_cast<uint8_t>(name.ends_with("24")   ? 24
                                                        : name.ends_with("64") ? 64
                                                                               : 32),
                    .truth = static_cast<uint8_t>(machine_.Number(Field::kTruthTable, row->truth)),
                    .result = result};
    for (size_t index = 0; index < std::min(sources.size(), op.sources.size()); ++index) {
      const std::optional<IntegerSource> source = Read(sources[index].operand, name);
      if (!source || (sources[index].modifiers != 0 && name != "V_PK_MOV_B32")) return;
      op.sources[index] = *source;
    }
    if (row->traits.Has(IntegerTrait::kReversed)) std::swap(op.sources[0], op.sources[1]);
    PlaceFlags(*row, op);
    if (name == "V_PK_MOV_B32") {
      for (size_t word = 0; word < 2; ++word)
        AddMove(WordOfSource(op.sources[word], sources[word].Has(SourceOperand::kOpSel) ? 1 : 0), op, word);
      return;
    }
    if (name == "S_BFE_I64") return AddSignExtension(op);
    if (name.starts_with("S_CMOV_")) op.sources[1] = {result};
    if (NameMatches(name, "S_LSHL*_ADD_U32"))
      op.sources = {{op.sources[0], {.constant = static_cast<uint64_t>(name[6] - '0')}, op.sources[1]}};
    if (name == "V_READFIRSTLANE_B32") op.flag = kExecPair;
    const bool works_by_word =
        op.kind == IntegerKind::kLogic || op.kind == IntegerKind::kMove || op.kind == IntegerKind::kSelect;
    if (op.is_wide && works_by_word) return AddByWord(op);
    ops_.push_back(op);
  }

  void PlaceFlags(const IntegerRow& row, IntegerOp& op) const {
    const RegisterRange implied = machine_.op.IsSalu() ? Registers(kScc) : Registers(kVcc, target_.wave_size / 32);
    if (row.traits.Has(IntegerTrait::kReadsFlag)) {
      const bool is_named =
          machine_.op.IsValu() && (!op.sources[2].registers.empty() || machine_.Find(Field::kSrc2) != nullptr);
      op.flag = is_named ? op.sources[2].registers : implied;
      op.sources[2] = {};
    }
    if (!row.traits.Has(IntegerTrait::kCarries)) return;
    const MachineOperand* named = machine_.op.IsValu() ? machine_.Find(Field::kSdst) : nullptr;
    op.carry_out = named != nullptr ? named->registers : machine_.op.Writes(implied) ? implied : RegisterRange();
  }

  void AddMove(const IntegerSource& source, const IntegerOp& whole, size_t word) {
    ops_.push_back({.sources = {source}, .result = Registers(whole.result.first + static_cast<int>(word))});
  }

  // Of its fields, only the whole lower word is followed.
  void AddSignExtension(const IntegerOp& op) {
    if (!op.sources[1].registers.empty() || op.sources[1].constant != 32 << 16) return;
    AddMove(WordOfSource(op.sources[0], 0), op, 0);
    ops_.push_back({.kind = IntegerKind::kShiftRight,
                    .is_signed = true,
                    .sources = {{WordOfSource(op.sources[0], 0), {.constant = 31}}},
                    .result = Registers(op.result.first + 1)});
  }

  void AddByWord(const IntegerOp& whole) {
    for (int word = 0; word < 2; ++word) {
      IntegerOp& op = ops_.emplace_back(whole);
      op.is_wide = false;
      op.factor_bits = 32;
      op.result = Registers(whole.result.first + word);
      for (IntegerSource& source : op.sources) source = WordOfSource(source, word);
    }
  }

  const MachineInstruction& machine_;
  const Target& target_;
  IntegerOps ops_;
};

}  // namespace

IntegerOps DecodeIntegerOps(const MachineInstruction& instruction, const Target& target) {
  return IntegerDecoder(instruction, target).Decode();
}

}  // namespace wavecnt::inline emulator
