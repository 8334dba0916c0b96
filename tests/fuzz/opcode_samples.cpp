#include "opcode_samples.h"

#include <bit>

#include "emulator/arithmetic.h"
#include "emulator/memory/memory_step.h"
#include "models/memory_addressing.h"

namespace wavecnt {
namespace {

constexpr uint32_t kVectorSources = 0x04020100;  // In the second word of VOP3, all three are v0.

}  // namespace

OpcodeSamples::OpcodeSamples(const Target& target) : target_(target), disassembler_(target, ""), decoder_(target, "") {
  for (Sample sample : Search()) {
    if (KindOf(sample) == Kind::kLast) sample = WithVectorSources(sample);
    by_kind_[Index(KindOf(sample))].push_back(sample);
  }
}

OpcodeSamples::Kind OpcodeSamples::KindOf(const Sample& sample) {
  const std::optional<MachineInstruction> instruction = decoder_.Decode({sample.bytes.data(), sample.size});
  if (!instruction || instruction->op.flow != Flow::kNext) return Kind::kLast;
  const Operation& op = instruction->op;
  if (op.IsMemory()) {
    const std::optional<MemoryStep> step = DecodeMemory(*instruction, target_);
    // On some GPUs no access with an index can be run, whatever its resource.
    const bool can_run = step && !DecodeBufferResource(target_, {}, step->has_index).is_swizzled;
    return can_run || LeavesValuesAlone(*instruction) ? Kind::kMemory : Kind::kLast;
  }
  if (op.IsMatrix()) return DecodeMatrix(*instruction, target_) != nullptr ? Kind::kMatrix : Kind::kLast;
  if ((op.IsValu() || op.IsSalu()) && DecodeAlu(*instruction, target_) != nullptr) return Kind::kAlu;
  return op.IsSalu() || op.unit == Unit::kControl ? Kind::kControl : Kind::kLast;
}

OpcodeSamples::Sample OpcodeSamples::Decoded(Sample sample) const {
  llvm::MCInst inst;
  sample.size = disassembler_.Decode({sample.bytes.data(), sample.bytes.size()}, inst);
  sample.opcode = inst.getOpcode();
  if (sample.size > sample.bytes.size()) sample.size = 0;
  return sample;
}

OpcodeSamples::Sample OpcodeSamples::Flipped(Sample sample, size_t bit) const {
  sample.bytes[bit / 8] = static_cast<char>(sample.bytes[bit / 8] ^ (1 << bit % 8));
  return Decoded(sample);
}

// LLVM decodes a matrix instruction on scalar registers too, which cannot be run.
OpcodeSamples::Sample OpcodeSamples::WithVectorSources(const Sample& sample) const {
  auto words = std::bit_cast<std::array<uint32_t, 4>>(sample.bytes);
  words[sample.size == sizeof(words) ? 3 : 1] |= kVectorSources;
  const Sample changed = Decoded({std::bit_cast<decltype(Sample::bytes)>(words)});
  return changed.size > 0 && changed.opcode == sample.opcode ? changed : sample;
}

// It starts in each format, and goes on to the opcodes that are one bit away from those that it has.
std::vector<OpcodeSamples::Sample> OpcodeSamples::Search() const {
  constexpr uint32_t kFormatBits = 11;
  // Fields that some formats must have: a VGPR as a source, DPP or SDWA, no scalar address, an image's dmask.
  constexpr std::array kFirstWords = {0U, 0x100U, 0xe9U, 0xf9U, 0xfaU, 0x7cU, 0x4000U, 0x44000U, 0x11007cU};
  constexpr std::array kSecondWords = {0U, kVectorSources, 0x1c020100U, 0x007f0000U, 0x007c0000U, 0xfaU, 0xe9U};
  std::vector<Sample> found;
  std::vector<bool> is_found(LlvmTables::Get().instructions->getNumOpcodes());
  const auto add = [&](const Sample& sample) {
    if (sample.size == 0 || is_found[sample.opcode]) return;
    is_found[sample.opcode] = true;
    found.push_back(sample);
  };
  for (uint32_t format = 0; format < 1U << kFormatBits; ++format) {
    for (const uint32_t first : kFirstWords) {
      for (const uint32_t second : kSecondWords) {
        const std::array<uint32_t, 4> words = {format << (32 - kFormatBits) | first, second};
        const Sample sample = Decoded({std::bit_cast<decltype(Sample::bytes)>(words)});
        add(sample);
        if (sample.size == sizeof(first)) break;
      }
    }
  }
  size_t next = 0;
  while (next < found.size()) {
    const Sample known = found[next++];
    for (size_t bit = 0; bit < 8 * std::min<size_t>(known.size, 8); ++bit) add(Flipped(known, bit));
    for (const uint64_t load_of_scales : {0x00020100d3ac0000, 0x04020100cc350000, 0x04020100cc3a0000}) {
      const auto halves = std::bit_cast<std::array<uint64_t, 2>>(known.bytes);
      add(Decoded({std::bit_cast<decltype(Sample::bytes)>(std::array{load_of_scales, halves[0]})}));
    }
  }
  return found;
}

std::string OpcodeSamples::Draw(Kind kind, uint64_t flips, Random& random) {
  if (by_kind_[Index(kind)].empty()) kind = Kind::kAlu;
  const std::vector<Sample>& samples = by_kind_[Index(kind)];
  // Operands that cannot be run would end most kernels early.
  for (;; flips /= 2) {
    Sample sample = samples[random.Below(samples.size())];
    for (uint64_t flip = 0; flip < flips; ++flip) {
      const Sample changed = Flipped(sample, random.Below(8 * sample.size));
      if (changed.size > 0 && changed.opcode == sample.opcode) sample = changed;
    }
    if (flips == 0 || KindOf(sample) == kind) return {sample.bytes.data(), sample.size};
  }
}

}  // namespace wavecnt
