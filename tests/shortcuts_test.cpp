// The readers answer most instructions from an earlier one with other registers. LLVM alone must give the same.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include "kernel/mc/assembler.h"
#include "kernel/mc/classifier.h"
#include "kernel/mc/decoder.h"
#include "kernel/mc/disassembler.h"
#include "kernel/mc/register_fields.h"
#include "kernel/text/code_layout.h"
#include "kernel/wording.h"
#include "support.h"
#include "support/random.h"

namespace wavecnt {
namespace {

bool DoTheSame(Operation a, const Operation& b) {
  a.id = b.id;
  a.form = b.form;
  a.touched = b.touched;
  return a == b;
}

// Most of a random word's modifier bits would make it invalid.
Words RandomEncoding(Random& random) {
  constexpr auto kFormats = std::to_array<uint32_t>(
      {0x31, 0x32, 0x33, 0x34, 0x35, 0x35, 0x36, 0x37, 0x38, 0x3a, 0x3b, 0x3d, 0x2f, 0x2f, 0x2d, 0x20});
  const auto bits = [&] { return static_cast<uint32_t>(random.Below(uint64_t{1} << 32)); };
  if (random.Below(3) == 0) return {bits() >> 1, bits(), bits()};
  const uint32_t sparse = bits();
  return {kFormats[random.Below(kFormats.size())] << 26 | (bits() & (random.Below(2) == 0 ? 0x03ff00ff : 0x03ffffff)),
          (bits() & sparse) | (random.Below(2) == 0 ? 0x20100 : 0), bits() & 0xff};
}

TEST(ShortcutsTest, PatternsDecodeAsTheDisassemblerDoes) {
  for (const char* gpu : {"gfx803", "gfx90a", "gfx950", "gfx1030", "gfx1100", "gfx1200", "gfx1250"}) {
    Program program;
    program.target = DefaultTarget(*FindGpu(gpu));
    Decoder decoder(program, "");
    const Disassembler disassembler(program.target, "");
    Classifier classifier(program.target);
    Random random(1);
    for (int shape = 0; shape < 6000; ++shape) {
      Words words = RandomEncoding(random);
      for (int variant = 0; variant < 6; ++variant) {
        for (const RegisterField field : FindRegisterFields(words, program.target).fields) {
          field.Set(words, 1 + static_cast<int>(random.Below(127)));
        }
        const std::string_view bytes(reinterpret_cast<const char*>(words.data()), sizeof words);
        const Operation* op = decoder.Decode(bytes);
        llvm::MCInst inst;
        const size_t size = disassembler.Decode(bytes, inst);
        if (op == nullptr && size == 0) break;
        const Operation expected = size == 0 ? Operation() : classifier.Classify(inst, static_cast<int>(size));
        ASSERT_TRUE(op == nullptr ? expected.unit == Unit::kUnknown : DoTheSame(expected, *op))
            << fmt::format("{}: {:08x} {:08x} {:08x}", gpu, words[0], words[1], words[2]);
      }
    }
    EXPECT_GT(program.operations.size(), program.forms.size() + 1000) << gpu;
  }
}

TEST(ShortcutsTest, FormsAssembleAsTheParserDoes) {
  size_t answered = 0;
  for (const std::filesystem::path& path : ProjectFiles("tests/triton")) {
    const Program program = Read(ReadFileBytes(path));
    CodeLayout layout;
    Assembler assembler(program.target, program.target.Has(Capability::kHalfRegisters) ? "+real-true16" : "", layout);
    for (uint32_t at = 0; at < program.instructions.size(); ++at) {
      const Operation& op = program.op(at);
      if (program.forms[op.form] == &op || op.HasBranchOffset()) continue;
      ++answered;
      EXPECT_TRUE(DoTheSame(assembler.Run(TextOf(program, at)).value().op, op)) << path << TextOf(program, at);
    }
  }
  EXPECT_GT(answered, 2000U);
}

TEST(ShortcutsTest, AFormDoesNotHideWhatTheAssemblerRefuses) {
  for (const auto& [gpu, body] : std::to_array<std::pair<const char*, const char*>>({
           {"gfx90a", "global_load_dwordx2 v[2:3], v0, s[0:1]\nglobal_load_dwordx2 v[3:4], v0, s[0:1]"},
           {"gfx900", "s_load_dwordx4 s[4:7], s[0:1], 0\ns_load_dwordx4 s[6:9], s[0:1], 0"},
           {"gfx900", "v_add_f32 v0, s1, s1\nv_add_f32 v0, s1, s2"},
           {"gfx900", "v_mov_b32 v1, v0\nv_mov_b32 v256, v0"},
           {"gfx900", "s_mov_b32 s1, 0\ns_mov_b32 s104, 0"},
           {"gfx1100",
            "v_dual_mov_b32 v0, v2 :: v_dual_mov_b32 v1, v3\nv_dual_mov_b32 v0, v2 :: v_dual_mov_b32 v1, v6"},
       })) {
    EXPECT_TRUE(ErrorOf(Source(gpu, body)).starts_with("k.s:4: error")) << body;
  }
}

TEST(ShortcutsTest, TheAssemblersRegisterCountStillRises) {
  const Program program = Read(
      Source("gfx900", "v_mov_b32 v1, s2\nv_mov_b32 v6, s4\ns_nop .amdgcn.next_free_vgpr + .amdgcn.next_free_sgpr"));
  EXPECT_EQ(program.op(2).immediate, 7 + 5);
}

}  // namespace
}  // namespace wavecnt
