#include "kernel/mc/disassembler.h"

#include <cstring>
#include <utility>

#include "kernel/mc/private_layout.h"
#include "support/name_pattern.h"

namespace wavecnt::inline kernel {

// LLVM 22 takes a constant of 128 to 255 in v_fmaak, v_fmamk and their like for the code of a source: it reads 0x81 as
// 1, and crashes on 0xff. So it is shown another constant. The size is 0 for any other instruction.
size_t Disassembler::DecodeWithSmallConstant(const Padded& bytes, llvm::MCInst& inst) const {
  constexpr uint32_t kStandIn = 0x1234;
  auto words = std::bit_cast<std::array<uint32_t, 8>>(bytes);
  const bool is_dual = words[0] >> 26 == 0x32;
  const uint32_t constant = std::exchange(words[is_dual ? 2 : 1], kStandIn);
  if (constant < 128 || constant > 255) return 0;
  const auto shown = std::bit_cast<Padded>(words);
  llvm::MCInst twin;
  const size_t size = DecodeWithoutLiteral({shown.data(), shown.size()}, twin);
  if (size == 0) return 0;
  const std::string_view name = tables_.instructions->getName(twin.getOpcode());
  if (!NameMatches(name, "*AK_F16* *AK_F32* *MK_F16* *MK_F32*")) return 0;
  for (llvm::MCOperand& operand : twin) {
    if (operand.isImm() && operand.getImm() == kStandIn) operand.setImm(constant);
  }
  inst = twin;
  return size;
}

// Whether it is an F8F6F4 matrix instruction with a factor that is no vector register. LLVM crashes as it narrows the
// factor to its format, or prints what comes of that.
bool Disassembler::NarrowsNoVector(std::string_view bytes) const {
  constexpr uint32_t kBothAreVectors = 0x100 | 0x100 << 9;
  if (!is_gfx950_ && !is_gfx1250_) return false;
  std::array<uint32_t, 4> words = {};
  std::memcpy(words.data(), bytes.data(), std::min(bytes.size(), sizeof(words)));
  const uint32_t first = words[0] >> 16;
  const bool loads_scales = is_gfx950_ ? first == 0xd3ac : first == 0xcc35 || first == 0xcc3a;
  const size_t product = loads_scales ? 2 : 0;
  const uint32_t opcode = words[product] >> 16;
  const bool has_formats = is_gfx950_ ? opcode == 0xd3ad || opcode == 0xd3ae : opcode == 0xcc33;
  return has_formats && (words[product + 1] & kBothAreVectors) != kBothAreVectors;
}

// Whether it is s_barrier_signal, s_barrier_join or another of theirs with a literal, where only m0 or a small number
// fits.
bool Disassembler::NamesBarrierByLiteral(std::string_view bytes) {
  uint32_t word = 0;
  std::memcpy(&word, bytes.data(), std::min(bytes.size(), sizeof(word)));
  const bool is_sop1_of_literal = (word & 0xff8000ff) == 0xbe8000ff;
  const uint32_t opcode = word >> 8 & 0xff;
  return is_sop1_of_literal && ((opcode >= 0x4e && opcode <= 0x52) || opcode == 0x57);
}

// SDWA's selectors stop at 6, and dst_unused at 2. LLVM's printer jumps through a table that has no more.
bool Disassembler::HasReservedSelector(const llvm::MCInst& inst) {
  const auto is_reserved = [&](Field selector) { return ImmediateField(inst, selector) == 7; };
  return std::ranges::any_of(std::array{Field::kSrc0Sel, Field::kSrc1Sel, Field::kDstSel}, is_reserved) ||
         ImmediateField(inst, Field::kDstUnused) == 3;
}

}  // namespace wavecnt::inline kernel
