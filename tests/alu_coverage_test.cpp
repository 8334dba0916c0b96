// Walks every opcode of every ALU encoding, on each family. tests/alu_test.py has what they compute.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <random>
#include <set>

#include "emulator/alu/half_floats.h"
#include "emulator/arithmetic.h"
#include "emulator/numbers/float_formats.h"
#include "support/name_pattern.h"

namespace wavecnt {
namespace {

using EncodedWords = std::array<uint32_t, 4>;

// Each opcode comes with several choices of operands, since most take only some kinds.
std::vector<EncodedWords> AluEncodings(const Target& target) {
  std::vector<EncodedWords> encodings;
  const auto add = [&](uint32_t first, uint32_t shift, uint32_t count, uint32_t second = 0, uint32_t third = 0) {
    for (uint32_t opcode = 0; opcode < count; ++opcode) encodings.push_back({first | opcode << shift, second, third});
  };
  const bool is_rdna = target.Has(Capability::kRdnaEncoding);
  add(0xbe880002, 8, 256);   // SOP1
  add(0x80080402, 23, 96);   // SOP2
  add(0xbf000402, 16, 128);  // SOPC
  add(0xb0080000, 23, 29);   // SOPK
  for (const uint32_t source : {0x120U, 2U, 0xf9U, 0xfaU}) {
    const uint32_t extension = source == 0xf9 ? 0x06061620 : 0xff011120;                        // SDWA, or DPP
    add(0x7e000000 | source, 9, 256, extension & (source == 0xf9 ? 0xffffff : UINT32_MAX));     // VOP1
    add(0x00008000 | source, 25, 62, extension);                                                // VOP2
    add(0x7c008000 | source, 17, 256, extension & (source == 0xf9 ? 0xffff00ff : UINT32_MAX));  // VOPC
  }
  for (const uint32_t first : {0x120U, 2U}) {
    for (const uint32_t later : {0U, 0x140U, 0x2c140U, 0x940U, 4U, 0xc04U}) {
      add(is_rdna ? 0xd4000000 : 0xd0000000, 16, 1024, first | later << 9);              // VOP3
      add(is_rdna ? 0xcc004000 : 0xd3804000, 16, 128, first | later << 9 | 0x18000000);  // VOP3P
    }
  }
  if (target.Has(Capability::kDualIssue)) add(0xc8004104, 17, 512, 0x00044305);
  if (target.Has(Capability::kLongLiterals)) add(0xcf000104, 12, 4096, 0x00200109, 0x02002300);
  return encodings;
}

bool IsForDecodeAlu(const MachineInstruction& instruction) {
  const Operation& op = instruction.op;
  const bool is_about_wave = NameMatches(instruction.name,
                                         "S_GET* S_SET* S_SENDMSG* S_*BARRIER* S_WAITCNT_* S_SLEEP_VAR S_VERSION "
                                         "S_ALLOC_VGPR S_SUBVECTOR_* V_MFMA_LD_SCALE_* V_WMMA_LD_SCALE*");
  return (op.IsValu() || op.unit == Unit::kScalarAlu) && op.flow == Flow::kNext && !op.IsMatrix() &&
         !op.Has(Trait::kInterpolate) && !is_about_wave;
}

// The checks trust an Operation to name all that an instruction writes.
void ExpectWritesOnlyItsResults(const Arithmetic& computation, const MachineInstruction& instruction,
                                const RegisterFile& before, RegisterFile& after) {
  constexpr int kVectorsUsed = 128;
  after.scalars = before.scalars;
  std::copy_n(before.vectors.begin(), kVectorsUsed, after.vectors.begin());
  computation.Run(after);
  for (int reg = 0; reg < kVgpr0 + kVectorsUsed; ++reg) {
    const bool is_same =
        reg < kVgpr0 ? after.scalar(reg) == before.scalar(reg) : after.vector(reg) == before.vector(reg);
    if (!is_same && !instruction.op.Writes(Registers(reg)))
      ADD_FAILURE() << instruction.whole_name << " writes " << RegisterName(Registers(reg));
  }
}

TEST(AluCoverageTest, NearlyEveryOpcodeRunsAndWritesOnlyItsResults) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the same registers every time.
  const auto before = std::make_unique<RegisterFile>();
  std::ranges::generate(before->scalars, std::ref(random));
  for (LaneWords& words : before->vectors) std::ranges::generate(words, std::ref(random));
  before->scalar(kScc) = 1;
  std::set<Family> done;
  std::set<std::string> refused;
  size_t run = 0;
  for (const Gpu& gpu : AllGpus()) {
    const Target target = DefaultTarget(gpu);
    if (!target.Has(Capability::kDisassembler) || !done.insert(gpu.family).second) continue;
    before->lanes = target.wave_size;
    const auto after = std::make_unique<RegisterFile>(*before);
    InstructionDecoder decoder(target, "");
    std::map<std::string_view, std::string> not_run;
    std::set<std::string_view> has_run;
    for (const EncodedWords& words : AluEncodings(target)) {
      const auto instruction = decoder.Decode({reinterpret_cast<const char*>(words.data()), sizeof(words)});
      if (!instruction || !IsForDecodeAlu(*instruction) || has_run.contains(instruction->whole_name)) continue;
      if (const std::unique_ptr<Arithmetic> computation = DecodeAlu(*instruction, target)) {
        ExpectWritesOnlyItsResults(*computation, *instruction, *before, *after);
        has_run.insert(instruction->whole_name);
        not_run.erase(instruction->whole_name);
      } else {
        not_run[instruction->whole_name] = instruction->name;
      }
    }
    run += has_run.size();
    for (const auto& [whole_name, name] : not_run)
      refused.insert(name + (whole_name.find("sdwa") == std::string_view::npos ? "" : " with SDWA"));
  }
  EXPECT_GT(run, 14900U);
  EXPECT_THAT(refused, testing::ElementsAre("V_MQSAD_U32_U8", "V_PERM_PK16_B4_U4", "V_PERM_PK16_B6_U4",
                                            "V_PERM_PK16_B8_U4", "V_PK_FMAC_F16 with SDWA",
                                            "V_SCREEN_PARTITION_4SE_B32", "V_SCREEN_PARTITION_4SE_B32 with SDWA"));
}

// The quick roundings, at every place where a result may change and beside it.
TEST(AluCoverageTest, QuickRoundingsAgreeWithNarrow) {
  for (uint32_t upper = 0; upper < 1U << 20; ++upper) {
    for (const uint32_t lower : {0U, 1U, 0xfffU}) {
      const uint32_t bits = upper << 12 | lower;
      const double value = std::bit_cast<float>(bits);
      ASSERT_EQ(NearestBf16(bits), Narrow(value, FloatFormat::kBf16)) << std::hex << bits;
      ASSERT_EQ(NearestF16(bits), Narrow(value, FloatFormat::kF16)) << std::hex << bits;
      const auto above = std::bit_cast<uint64_t>(value) + 1;
      ASSERT_EQ(NearestF16(SingleToOdd(static_cast<uint32_t>(above), static_cast<uint32_t>(above >> 32))),
                Narrow(std::bit_cast<double>(above), FloatFormat::kF16))
          << std::hex << bits;
    }
  }
}

}  // namespace
}  // namespace wavecnt
