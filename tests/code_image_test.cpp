#include "kernel/code_image.h"

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <fstream>

#include "analysis/load.h"
#include "kernel/machine_instruction.h"
#include "kernel/mc/machine.h"
#include "kernel/mc/object_assembler.h"
#include "support.h"
#include "support/little_endian.h"

namespace wavecnt {
namespace {

using testing::HasSubstr;

constexpr uint64_t kImageBase = uint64_t{0x7f} << 32;

Program ReadToRun(const std::string& text, ReadOptions options = {}) {
  options.is_to_run = true;
  return Read(text, options);
}

std::string ImageErrorOf(const std::string& text) {
  try {
    const CodeImage image(ReadToRun(text), kImageBase);
  } catch (const InputError& error) {
    return error.what();
  }
  return "";
}

uint64_t NumberInImage(const CodeImage& image, uint64_t address, size_t size) {
  return FromLittleEndian(image.bytes().substr(address - kImageBase, size));
}

// What s_getpc_b64 at that instruction and the two additions after it give.
uint64_t AddressMadeAt(const CodeImage& image, uint32_t get_pc) {
  const auto literal = [&](uint32_t at) { return NumberInImage(image, kImageBase + image.OffsetOf(at) + 4, 4); };
  return kImageBase + image.OffsetOf(get_pc + 1) + (literal(get_pc + 1) | literal(get_pc + 2) << 32);
}

std::string AddressCode(std::string_view symbol, std::string_view kind) {
  return fmt::format("s_getpc_b64 s[0:1]\ns_add_u32 s0, s0, {0}@{1}@lo+4\ns_addc_u32 s1, s1, {0}@{1}@hi+12\n", symbol,
                     kind);
}

void ExpectSameInstructions(const Program& program) {
  const CodeImage image(program, kImageBase);
  InstructionDecoder decoder(program.target, program.link->features);
  for (uint32_t at = 0; at < program.instructions.size(); ++at) {
    const auto decoded = decoder.Decode(std::string_view(image.bytes()).substr(image.OffsetOf(at)));
    ASSERT_TRUE(decoded) << program.line(at);
    EXPECT_EQ(decoded->op.size, program.op(at).size) << program.line(at);
    EXPECT_EQ(decoded->op.unit, program.op(at).unit) << program.line(at);
    EXPECT_EQ(decoded->op.special, program.op(at).special) << program.line(at);
    if (program.instructions[at].is_fill) continue;
    EXPECT_EQ(image.InstructionAt(image.OffsetOf(at)), at);
  }
}

TEST(CodeImageTest, TextAndObjectHaveTheirDataAndAddresses) {
  const std::string text =
      Source("gfx900",
             AddressCode("table", "rel32") + AddressCode("shared", "gotpcrel32") + AddressCode("gone", "rel32") +
                 AddressCode("common", "rel32") +
                 "s_endpgm\n.rodata\n.byte 1\n.p2align 3\ntable:\n.quad k, zeros + 8\n.long end - table\nend:\n"
                 ".data\n.globl shared\nshared:\n.fill 2, 2, 0x1234\n.bss\nzeros:\n.zero 4096\n.comm common, 64, 16\n");
  std::vector<Program> programs;
  programs.push_back(ReadToRun(text));
  const std::string object = AssembleObject(*MakeSubtarget(programs[0].target, ""), text).bytes;
  programs.push_back(std::move(ReadCodeObject("k.o", "", object, {}).front()));
  for (const Program& program : programs) {
    const CodeImage image(program, kImageBase);
    const uint64_t table = AddressMadeAt(image, 0);
    EXPECT_EQ(NumberInImage(image, table, 8), kImageBase + image.OffsetOf(0));
    EXPECT_EQ(image.bytes().substr(NumberInImage(image, table + 8, 8) - 8 - kImageBase, 4096), std::string(4096, '\0'));
    EXPECT_EQ(NumberInImage(image, table + 16, 4), 20);
    EXPECT_EQ(NumberInImage(image, NumberInImage(image, AddressMadeAt(image, 3), 8), 4), 0x12341234);
    EXPECT_EQ(image.MissingSymbolAt(AddressMadeAt(image, 6)), "gone");
    EXPECT_EQ(image.MissingSymbolAt(table), std::nullopt);
    EXPECT_LE(AddressMadeAt(image, 9) + 64, kImageBase + image.bytes().size());
    EXPECT_EQ(image.InstructionAt(image.OffsetOf(1) + 4), kNowhere);
    EXPECT_EQ(image.InstructionAt(table - kImageBase), kNowhere);
  }
}

TEST(CodeImageTest, MacrosDefinitionsAndFilesAreInIt) {
  const std::string path = testing::TempDir() + "code image.bin";
  std::ofstream(path) << "abcdef";
  ReadOptions options;
  options.definitions = {"N=3"};
  options.include_directories = {testing::TempDir()};
  const Program program =
      ReadToRun(Source("gfx900",
                       ".macro m n\ns_nop \\n\n.endm\n.if N > 2\nm N\n.else\nm 0\n.endif\n.set k.num_vgpr, min(5, 9)\n"
                       "s_nop k.num_vgpr\n.rodata\na:\n.incbin \"code image.bin\", 2, 3\nb:\n.fill b - a, 1, 'x'\n"
                       ".section .debug_info\n.long .Lnever_defined\n"),
                options);
  EXPECT_EQ(CodeImage(program, kImageBase).bytes(), LittleEndian(0xbf800005'bf800003, 8) + "cdexxx");
  std::filesystem::remove(path);
}

TEST(CodeImageTest, InstructionsAreFoundWhereverTheyLie) {
  ExpectSameInstructions(ReadToRun(
      Source("gfx900",
             "s_nop 1\n.subsection 1\nv_mov_b32 v0, 1.5\n.subsection 0\n.long 0xbf8a0000, 0xbe8000ff, 77\n.p2align 6\n"
             "s_barrier\n.section .text.other,\"ax\"\ns_endpgm\n.section .unflagged\nv_nop\n.text\ns_endpgm\n")));
  ExpectSameInstructions(ReadToRun(Source("gfx1200", "v_dual_mov_b32 v0, v4 :: v_dual_mul_f32 v1, v4, v2\ns_endpgm")));
  ExpectSameInstructions(ReadToRun(Source("gfx803",
                                          ".amd_kernel_code_t\nuser_sgpr_count = 2\n.end_amd_kernel_code_t\n"
                                          "s_barrier\ns_endpgm")));
  for (const std::filesystem::path& path : ProjectFiles("tests/triton")) {
    if (path.filename().string().starts_with("rownorm")) ExpectSameInstructions(ReadToRun(ReadFileBytes(path)));
  }
}

TEST(CodeImageTest, TheAssemblersNopMovesWhatFollows) {
  const Program program =
      ReadToRun(Source("gfx1010", "s_cbranch_scc0 .L\n.rept 63\nv_nop\n.endr\n.L:\ns_barrier\n.p2align 5\ns_endpgm\n"));
  ExpectSameInstructions(program);
  const CodeImage image(program, kImageBase);
  EXPECT_EQ(image.OffsetOf(1), 8);
  EXPECT_EQ(image.InstructionAt(4), 1);
}

TEST(CodeImageTest, ErrorsNameTheUsersLine) {
  EXPECT_THAT(ImageErrorOf(Source("gfx900", "s_endpgm\n.rodata\n.byte 1 2\n")), HasSubstr("k.s:5: error: "));
  EXPECT_THAT(ImageErrorOf(Source("gfx900", "s_endpgm\n.rodata\n.long 0\n.quad .Lgone\n")),
              HasSubstr("k.s:6: error: "));
  EXPECT_THAT(ImageErrorOf(Source("gfx900", ".macro m\ns_branch .L\n.endm\nm\n.skip 400000\n.L:\ns_endpgm\n")),
              testing::AllOf(HasSubstr("k.s:4: error: "), HasSubstr("within m at k.s:6")));
  EXPECT_THAT(ImageErrorOf(Source("gfx900", "s_endpgm\n.rodata\n.incbin \"no such file\"\n")),
              HasSubstr("k.s:5: error: cannot find"));
}

TEST(CodeImageTest, TooMuchDataIsRefused) {
  for (const char* data :
       {".bss\n.zero 1 << 40", ".data\n.fill 1 << 26, 8, 1", ".rodata\n.rept 300\n.skip 1 << 20\n.endr"})
    EXPECT_THAT(ImageErrorOf(Source("gfx900", fmt::format("s_endpgm\n{}\n", data))),
                testing::ContainsRegex("k.s:[56]: .* 256 MiB"));
  EXPECT_THAT(ImageErrorOf(Source("gfx900", "s_endpgm\n.lcomm big, 1 << 40\n")), HasSubstr("256 MiB"));
#ifndef __SANITIZE_ADDRESS__  // LLVM is stopped as it writes, and then leaks a little.
  EXPECT_THAT(ImageErrorOf(Source("gfx900", "s_endpgm\n.data\na:\n.long 0\nb:\n.fill (b - a) << 40, 8, 1\n")),
              HasSubstr("256 MiB"));
#endif
}

TEST(CodeImageTest, AListingIsRefused) {
  EXPECT_THAT(ImageErrorOf("\nk.o:\tfile format elf64-amdgpu\n.amdgcn_target \"amdgcn-amd-amdhsa--gfx900\"\n\n"
                           "Disassembly of section .text:\n\n0000000000000000 <k>:\n"
                           "\ts_endpgm // 000000000000: BF810000\n"),
              HasSubstr("is a disassembly listing"));
}

TEST(CodeImageTest, NothingIsKeptUnlessItIsToRun) {
  EXPECT_EQ(Read(Source("gfx900", "s_endpgm")).link->plain_text, "");
}

}  // namespace
}  // namespace wavecnt
