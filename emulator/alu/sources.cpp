#include "emulator/alu/sources.h"

#include <algorithm>
#include <bit>

#include "emulator/alu/lane_words.h"
#include "emulator/numbers/float_formats.h"

namespace wavecnt::inline emulator {
namespace {

std::optional<UniformSource> SpecialSource(std::string_view name, const Target& target) {
  const bool is_vccz = name.starts_with("SRC_VCCZ");
  if (is_vccz || name.starts_with("SRC_EXECZ")) {
    UniformSource source = UniformSource::InRegisters(Registers(is_vccz ? kVcc : kExec, target.wave_size / 32));
    source.tests_for_zero = true;
    return source;
  }
  if (name == "SRC_FLAT_SCRATCH_BASE_HI") return UniformSource::Constant(kScratchAperture);
  const bool is_scratch = name.starts_with("SRC_PRIVATE_") || name.starts_with("SRC_FLAT_SCRATCH_BASE");
  if (!is_scratch && !name.starts_with("SRC_SHARED_")) return std::nullopt;
  const bool is_limit = name.find("_LIMIT") != std::string_view::npos;
  return UniformSource::Constant(uint64_t{is_scratch ? kScratchAperture : kLdsAperture} << 32 |
                                 (is_limit ? UINT32_MAX : 0));
}

// Only an instruction of one word can have a literal of two.
bool HasLongLiteral(const MachineInstruction& instruction, const Target& target) {
  return target.Has(Capability::kLongLiterals) && instruction.op.size == 12 &&
         instruction.whole_name.find("_e64") == std::string_view::npos;
}

// Selects bits, and then applies abs and neg. `from` may be `to`.
void ModifyWords(const LaneSource& source, const LaneWords& from, LaneWords& to, size_t lanes) {
  const uint32_t sign = BitsIn(source.type) == 16 ? 0x8000 : 0x80000000;
  const uint32_t field = UINT32_MAX >> (32 - source.width);
  const uint32_t field_sign = source.extends_sign ? 1U << (source.width - 1) : 0;
  const uint32_t kept = source.is_absolute ? ~sign : UINT32_MAX;
  const uint32_t flipped = source.is_negated ? sign : 0;
  const uint32_t first_bit = source.first_bit;
  MapWords(from, to, lanes, [=](uint32_t word) {
    const uint32_t selected = ((word >> first_bit & field) ^ field_sign) - field_sign;
    return (selected & kept) ^ flipped;
  });
}

void WidenHalves(AluType type, const LaneWords& from, LaneWords& to, size_t lanes) {
  if (type == AluType::kBf16) return MapWords(from, to, lanes, [](uint32_t word) { return word << 16; });
  const std::span<const float> values = ValuesOf(FloatFormat::kF16);
  for (size_t lane = 0; lane < lanes; ++lane) {
    const uint32_t code = from[lane] & 0xffff;
    // The table has only quiet NaNs, and v_min and v_max tell the two kinds apart.
    const bool is_signaling = (code & 0x7e00) == 0x7c00;
    to[lane] = std::bit_cast<uint32_t>(values[code]) & (is_signaling ? ~0x400000U : UINT32_MAX);
  }
}

// Returns where the words are afterwards.
const LaneWords* Prepare(const LaneSource& source, const LaneWords* words, size_t lanes, bool flushes,
                         SourceBuffer& buffer) {
  if (source.first_bit != 0 || source.width != 32 || source.is_absolute || source.is_negated) {
    const size_t top = BitsIn(source.type) == 64 ? 1 : 0;
    if (top == 1 && words != buffer.data()) buffer[0] = words[0];
    ModifyWords(source, words[top], buffer[top], lanes);
    words = buffer.data();
  }
  if (flushes) {
    FlushDenormals(source.type, words, buffer.data(), lanes);
    words = buffer.data();
  }
  if (!IsHalfFloat(source.type)) return words;
  WidenHalves(source.type, words[0], buffer[0], lanes);
  return buffer.data();
}

}  // namespace

// The name is "V_DUAL_FMAC_F32_e32_X_MOV_B32_e32_gfx11", and the operands are both results, X's and then Y's.
std::array<DualHalf, 2> HalvesOfDual(const MachineInstruction& dual) {
  const auto name_after = [&](std::string_view mark) {
    const std::string_view rest = dual.whole_name.substr(dual.whole_name.find(mark) + mark.size());
    const size_t suffix = rest.find_first_of("abcdefghijklmnopqrstuvwxyz") - 1;
    return "V_" + std::string(rest.substr(0, std::min(suffix, rest.find("_X_"))));
  };
  const std::span<const MachineOperand> operands = dual.operands;
  const auto y_begins = std::ranges::find_if(operands, [](const MachineOperand& operand) {
    return operand.field == Field::kSrc0YModifiers || operand.field == Field::kSrc0Y;
  });
  return {{{name_after("V_DUAL_"), operands[0], {operands.begin(), y_begins}},
           {name_after("_X_"), operands[1], {y_begins, operands.end()}}}};
}

std::vector<SourceOperand> SourcesAmong(std::span<const MachineOperand> operands) {
  using enum Field;
  constexpr std::array kModifierFields = {kSrc0Modifiers,  kSrc1Modifiers,  kSrc2Modifiers,
                                          kSrc0XModifiers, kSrc1XModifiers, kSrc2XModifiers,
                                          kSrc0YModifiers, kSrc1YModifiers, kSrc2YModifiers};
  std::vector<SourceOperand> sources;
  int64_t modifiers = 0;
  for (const MachineOperand& operand : operands) {
    const Field field = operand.field;
    const bool is_source = operand.is_value || field == kLiteral || field == kLiteralX || field == kSimm16;
    if (is_source && !operand.is_result && field != kOld && field != kVdstIn) sources.push_back({operand, modifiers});
    modifiers = std::ranges::count(kModifierFields, field) > 0 ? operand.number : 0;
  }
  return sources;
}

UniformSource UniformSource::InRegisters(RegisterRange registers) {
  const bool is_pair = registers.count > 1;
  return {.mask = is_pair ? UINT64_MAX : UINT32_MAX,
          .low = registers.first,
          .high = static_cast<uint16_t>(registers.first + (is_pair ? 1 : 0))};
}

std::optional<UniformSource> UniformSource::Of(const MachineOperand& operand, AluType type,
                                               const MachineInstruction& instruction, const Target& target) {
  switch (operand.kind) {
    case MachineOperand::Kind::kNull:
      return Constant(0);
    case MachineOperand::Kind::kSpecial:
      return SpecialSource(operand.special, target);
    case MachineOperand::Kind::kRegisters:
      return operand.registers.IsVector() ? std::nullopt : std::optional(InRegisters(operand.registers));
    case MachineOperand::Kind::kNumber:
      break;
  }
  const bool is_signed_literal =
      type == AluType::kI64 && operand.number >> 32 == 0 && !HasLongLiteral(instruction, target);
  return Constant(static_cast<uint64_t>(is_signed_literal ? static_cast<int32_t>(operand.number) : operand.number));
}

std::optional<LaneSource> LaneSource::Of(const SourceOperand& source, AluType type,
                                         const MachineInstruction& instruction, const Target& target) {
  const MachineOperand& operand = source.operand;
  LaneSource read = {.type = type};
  if (operand.kind == MachineOperand::Kind::kRegisters && operand.registers.IsVector()) {
    if (type == AluType::kBit || 32 * operand.registers.count < BitsIn(type)) return std::nullopt;
    read.vectors = operand.registers;
  } else if (const auto uniform = UniformSource::Of(operand, type, instruction, target)) {
    read.uniform = *uniform;
  } else {
    return std::nullopt;
  }
  if (type == AluType::kBit) return read;
  read.SelectHalf(BitsIn(type) == 16 && (operand.half == Half::kHigh || source.Has(SourceOperand::kOpSel)));
  read.is_absolute = source.Has(SourceOperand::kAbs);
  read.is_negated = source.Has(SourceOperand::kNeg);
  return read;
}

void LaneSource::SelectBySdwa(int64_t selector, bool with_sign) {
  if (selector > 5) return;
  width = selector < 4 ? 8 : 16;
  first_bit = static_cast<uint8_t>(width * (selector % 4));
  extends_sign = with_sign;
}

const LaneWords* LaneSource::Fetch(const RegisterFile& registers, size_t lanes, bool flushes,
                                   const std::optional<DppPattern>& dpp, SourceBuffer& buffer) const {
  const size_t word_count = BitsIn(type) == 64 ? 2 : 1;
  if (IsVector()) {
    const LaneWords* words = &registers.vector(vectors.first);
    if (is_permuted) {
      for (size_t word = 0; word < word_count; ++word) dpp->Permute(words[word], buffer[word], registers.exec());
      words = buffer.data();
    }
    return Prepare(*this, words, lanes, flushes, buffer);
  }
  const uint64_t value = uniform.Read(registers);
  if (type == AluType::kBit) {
    SpreadMask(buffer[0], value, lanes);
    return buffer.data();
  }
  buffer[0][0] = static_cast<uint32_t>(value);
  buffer[1][0] = static_cast<uint32_t>(value >> 32);
  Prepare(*this, buffer.data(), 1, flushes, buffer);
  for (size_t word = 0; word < word_count; ++word) FillLanes(buffer[word], buffer[word][0], lanes);
  return buffer.data();
}

void FlushDenormals(AluType type, const LaneWords* from, LaneWords* to, size_t lanes) {
  if (type == AluType::kF64) {
    for (size_t lane = 0; lane < lanes; ++lane) {
      const bool is_tiny = (from[1][lane] & 0x7ff00000) == 0;
      to[0][lane] = is_tiny ? 0 : from[0][lane];
      to[1][lane] = from[1][lane] & (is_tiny ? 0x80000000 : UINT32_MAX);
    }
    return;
  }
  const uint32_t exponent = type == AluType::kF32 ? 0x7f800000 : type == AluType::kF16 ? 0x7c00 : 0x7f80;
  const uint32_t sign = type == AluType::kF32 ? 0x80000000 : 0x8000;
  MapWords(from[0], to[0], lanes, [=](uint32_t word) { return word & ((word & exponent) == 0 ? sign : UINT32_MAX); });
}

}  // namespace wavecnt::inline emulator
