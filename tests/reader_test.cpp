#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "support.h"

namespace wavecnt {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

// The operand of each s_nop that the body expands to.
std::vector<int> Nops(std::string_view body, const ReadOptions& options = {}) {
  std::vector<int> nops;
  const Program program = Read(Source("gfx900", body), options);
  nops.reserve(program.instructions.size());
  for (const Instruction& instruction : program.instructions) nops.push_back(instruction.op->immediate);
  return nops;
}

TEST(MacroTest, ArgumentsSplitAsLlvmSplitsThem) {
  const std::string macro = ".macro m a, b=7, c=8\ns_nop \\a\ns_nop \\b\ns_nop \\c\n.endm\n";
  EXPECT_THAT(Nops(macro + "m 1 2, 3"), ElementsAre(1, 2, 3));
  EXPECT_THAT(Nops(macro + "m 1 + 2 (3 + 1)"), ElementsAre(3, 4, 8));
  EXPECT_THAT(Nops(macro + "m 1,, \"2 + 2\""), ElementsAre(1, 7, 4));
  EXPECT_THAT(Nops(macro + "m c=1, a=2"), ElementsAre(2, 7, 1));
  EXPECT_THAT(Nops(".macro m first, rest:vararg\ns_nop \\first\n.ifnb \\rest\nm \\rest\n.endif\n.endm\nm 1, 2, 3"),
              ElementsAre(1, 2, 3));
}

TEST(MacroTest, CountersPastingAndAlternateSyntax) {
  EXPECT_THAT(Nops(".macro m x\nl\\@: s_nop \\x\\()0 + \\+\n.endm\nm 1\nm 2"), ElementsAre(10, 21));
  EXPECT_THAT(Nops(".altmacro\n.macro m x\ns_nop x&0\n.endm\nn = 2\nm %n+1"), ElementsAre(30));
  EXPECT_THAT(
      Nops(".macro outer n\n.macro inner\ns_nop \\n\n.endm\n.endm\nouter 4\ninner\n.purgem inner\nouter 5\ninner"),
      ElementsAre(4, 5));
  EXPECT_THAT(Nops(".macro m\ns_nop 1\n.if 1\n.exitm\n.endif\ns_nop 2\n.endm\nm\ns_nop 3"), ElementsAre(1, 3));
}

TEST(MacroTest, RepeatsSeeEachNewValueOfASymbol) {
  EXPECT_THAT(Nops("i = 0\n.rept 2\n.rept 2\ns_nop i\n.set i, i + 1\n.endr\n.endr"), ElementsAre(0, 1, 2, 3));
  EXPECT_THAT(Nops(".irp n, 4, 5\ns_nop \\n\n.endr\n.irpc n, 67\ns_nop \\n\n.endr"), ElementsAre(4, 5, 6, 7));
}

TEST(MacroTest, Conditionals) {
  const std::string body =
      ".ifndef n\nn = 0\n.endif\n.if n == 1\ns_nop 1\n.elseif n == 2\ns_nop 2\n.else\n.if 0\nbad\n.endif\ns_nop "
      "3\n.endif";
  EXPECT_THAT(Nops(body), ElementsAre(3));
  EXPECT_THAT(
      Nops(body, {.mcpu = "", .mattr = "", .include_directories = {}, .definitions = {"n=2"}, .flat_is_global = {}}),
      ElementsAre(2));
  EXPECT_THAT(Nops(".if .amdgcn.gfx_generation_number == 9\n.ifc a, a\ns_nop 9\n.endif\n.endif"), ElementsAre(9));
}

TEST(ReaderTest, LinesAreCountedThroughABlockCommentWithAnyLineEnd) {
  EXPECT_EQ(Read(Source("gfx900", "/* one\rtwo\r\nthree\n*/\rs_nop 0")).line(0), 7U);
}

TEST(ReaderTest, CharactersAreNumbers) {
  EXPECT_THAT(Nops("s_nop 'b' - 'a'\ns_nop '\\n'\ns_nop '\\''"), ElementsAre(1, 10, 39));
}

TEST(ReaderTest, CommentsOfEveryKind) {
  EXPECT_THAT(Nops("# one\ns_nop /* two\n */ 1 // three\n/* ; */ S_NOP 2 ; /*\ns_nop 3"), ElementsAre(1, 2, 3));
}

TEST(ReaderTest, AnInstructionKeepsItsBodyLineAndItsExpansions) {
  const Program program = Read(Source("gfx900", ".macro m\ns_nop 0\n.endm\n.rept 1\nm\n.endr\n"));
  const SourceLocation location = program.instructions.front().location;
  const Expansion& use = program.sources->expansions[location.expansion];
  EXPECT_EQ(location.line, 4U);
  EXPECT_EQ(use.site.line, 7U);
  EXPECT_EQ(program.sources->expansions[use.site.expansion].name, ".rept");
}

TEST(ReaderTest, DescriptorMayUseLaterSymbols) {
  const Program program = Read(Source("gfx942", R"(s_endpgm
.amdhsa_kernel k
  .amdhsa_user_sgpr_dispatch_ptr 1
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_next_free_vgpr max(k.vgprs, 4)
.end_amdhsa_kernel
.set k.vgprs, 40
)"));
  const Descriptor descriptor = program.functions.front().descriptor.value_or(Descriptor());
  EXPECT_EQ(descriptor.vgprs, 40);
  EXPECT_EQ(descriptor.kernarg_pointer, 2);
}

TEST(ReaderTest, OlderTargetsAndDirectives) {
  EXPECT_THAT(Read(Source("gfx940", "s_endpgm")).sources->notes, ElementsAre("gfx940 is read as gfx942"));
  const Program old = Read(
      ".hsa_code_object_version 2,1\n.hsa_code_object_isa 8,0,3,\"AMD\",\"AMDGPU\"\n.amdgpu_hsa_kernel k\n"
      "k:\n.amd_kernel_code_t\nworkitem_vgpr_count = 9\n.end_amd_kernel_code_t\ns_endpgm\n");
  EXPECT_EQ(old.target.gpu->name, "gfx803");
  EXPECT_EQ(old.functions.front().descriptor.value_or(Descriptor()).vgprs, 9);
}

TEST(ReaderTest, BadInputIsAnErrorWithItsPlace) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"s_nop 0\nv_frob v0", "k.s:4: error: invalid instruction"},
      {"v_mfma_f32_4x4x1f32 a[0:3], v0, v1, 0", "k.s:3: error: instruction not supported"},
      {"s_branch nowhere", "k.s:3: error: the label 'nowhere' is not defined"},
      {".if n\n.endif", "k.s:3: error: 'n' has no value"},
      {".if 1\ns_nop 0", "k.s:3: error: this .if has no .endif"},
      {".macro m\ns_nop 0", "k.s:3: error: this macro has no .endm"},
      {".macro m\nm\n.endm\nm", "k.s:4: error: macros and includes are nested"},
      {".rept 2000000000\ns_nop 0\n.endr", "k.s:3: error: macros, repeats and includes expand past"},
      {".macro m x\nm \\x\\x\n.endm\nm a", "k.s:4: error: a line expands to more than"},
      {".fill 2000000000, 4, 0", "k.s:3: error: there is more than 64 MiB"},
      {"s_nop " + std::string(100000, '(') + "1", "k.s:3: error: an expression has more than"},
      {".include \"absent.inc\"", "k.s:3: error: cannot find the included file"},
      {"/* open", "k.s:3: error: this /* comment is never closed"},
      {".error \"stop\"", "k.s:3: error: stop"},
      {"s_nop 0 ; wavecnt: trips=4", "k.s:3: error: unknown annotation 'trips=4'"},
      {"s_nop 0 ; wavecnt: taken=0.5", "k.s:3: error: taken= belongs on a conditional branch"},
      {"s_nop 0 ; wavecnt: ignore=missing-waits", "k.s:3: error: ignore= names no rule"},
      {"s_nop 0\n.amdgcn_target \"amdgcn-amd-amdhsa--gfx942\"", "k.s:1: error: two targets are named"},
      {"", "k.s: error: holds no instructions"}};
  for (const auto& [body, error] : cases) EXPECT_THAT(ErrorOf(Source("gfx900", body)), StartsWith(error));
  EXPECT_THAT(ErrorOf("\ns_endpgm"), StartsWith("k.s:2: error: the file names no target"));
  EXPECT_THAT(ErrorOf(Source("gfx9999", "s_endpgm")), StartsWith("k.s:1: error: unknown target 'gfx9999'"));
  EXPECT_THAT(ErrorOf(std::string("a\0b", 3)), HasSubstr("binary data"));
}

}  // namespace
}  // namespace wavecnt
