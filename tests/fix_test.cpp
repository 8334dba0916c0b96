#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "analysis/load.h"
#include "kernel/wording.h"
#include "support.h"
#include "verifier/fix/apply.h"
#include "verifier/fix/optimize.h"
#include "verifier/fix/placement.h"

namespace wavecnt {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::string FixedBody(std::string_view gpu, std::string_view body, Rules rules = kDefaultFixRules) {
  const Fixed fixed = Fix(Source(gpu, body), rules);
  EXPECT_THAT(fixed.remaining, testing::IsEmpty());
  return fixed.file.text.substr(Source(gpu, "").size());
}

std::string DependentAdds(int count) {
  std::string text;
  for (int index = 0; index < count; ++index) text += "v_add_f32 v0, v0, v0\n";
  return text;
}

TEST(FixTest, TightensAnAdjacentWaitAndKeepsItsComment) {
  EXPECT_EQ(FixedBody("gfx942", "ds_read_b32 v1, v0\n   s_waitcnt vmcnt(3)  ; mine\nv_mov_b32 v2, v1"),
            "ds_read_b32 v1, v0\n   s_waitcnt vmcnt(3) lgkmcnt(0)  ; mine\nv_mov_b32 v2, v1");
}

TEST(FixTest, LeavesAWaitThatUsesASymbol) {
  EXPECT_EQ(FixedBody("gfx942", "n = 3\nds_read_b32 v1, v0\ns_waitcnt lgkmcnt(n)\nv_mov_b32 v2, v1"),
            "n = 3\nds_read_b32 v1, v0\ns_waitcnt lgkmcnt(n)\ns_waitcnt lgkmcnt(0)\nv_mov_b32 v2, v1");
}

TEST(FixTest, NewLinesFollowTheFileAndComeAfterLabels) {
  EXPECT_EQ(FixedBody("gfx942", "\t ds_read_b32 v1, v0\r\n\t v_mov_b32 v2, v1\r\n"),
            "\t ds_read_b32 v1, v0\r\n\t s_waitcnt lgkmcnt(0)\r\n\t v_mov_b32 v2, v1\r\n");
  EXPECT_EQ(FixedBody("gfx942", "l: v_mov_b32 v2, v1\nds_read_b32 v1, v0\ns_branch l"),
            "l: s_waitcnt lgkmcnt(0)\n\tv_mov_b32 v2, v1\nds_read_b32 v1, v0\ns_branch l");
}

TEST(FixTest, AnAnnotationOnItsOwnLineStaysWithItsInstruction) {
  const Fixed fixed = Fix(Source("gfx942", "ds_read_b32 v1, v0\n; wavecnt: conflicts=4\nds_write_b32 v0, v1\n"));
  EXPECT_EQ(Read(fixed.file.text).annotation(2).conflicts, 4U);
}

TEST(FixTest, AMacroIsRepairedOnceForAllItsUses) {
  const std::string uses = ".endm\nds_read_b32 v1, v0\nds_read_b32 v2, v0\nds_read_b32 v3, v0\nm v1\nm v2\n";
  EXPECT_EQ(FixedBody("gfx942", ".macro m r\n v_mov_b32 v9, \\r\n" + uses),
            ".macro m r\n s_waitcnt lgkmcnt(1)\n v_mov_b32 v9, \\r\n" + uses);
}

TEST(FixTest, AWaitThatALaterOneMakesNeedlessIsLeftOut) {
  const std::string before = "ds_read_b32 v1, v0\nds_read_b32 v2, v0\nl:\n";
  const std::string after =
      "v_mov_b32 v3, v1\nv_mov_b32 v3, v2\nds_read_b32 v2, v0\nds_read_b32 v1, v0\ns_cbranch_scc1 l\n";
  EXPECT_EQ(FixedBody("gfx942", before + after), before + "s_waitcnt lgkmcnt(0)\n" + after);
}

TEST(FixTest, NumericBranchesKeepTheirTargets) {
  EXPECT_EQ(FixedBody("gfx942", "s_cbranch_scc1 3\nds_read_b32 v1, v0\nv_mov_b32 v2, v1\ns_cbranch_vccz -5\n"),
            "s_cbranch_scc1 4\nds_read_b32 v1, v0\ns_waitcnt lgkmcnt(0)\nv_mov_b32 v2, v1\ns_cbranch_vccz -6\n");
}

TEST(FixTest, AddendsAfterGetPcGrow) {
  EXPECT_THAT(
      FixedBody("gfx1200",
                "v_mov_b32 v0, s0\ns_getpc_b64 s[0:1]\ns_add_co_u32 s0, s0, x@rel32@lo+4\ns_add_co_ci_u32 s1, s1, "
                "x@rel32@hi+12\n"),
      testing::EndsWith(
          "s_wait_alu depctr_sa_sdst(0)\ns_add_co_u32 s0, s0, x@rel32@lo+8\ns_add_co_ci_u32 s1, s1, x@rel32@hi+16\n"));
}

TEST(FixTest, DelaysFitBetweenAnAddressAndItsCall) {
  const Fixed fixed =
      Fix(Source("gfx1100", "s_getpc_b64 s[0:1]\ns_add_u32 s0, s0, f@rel32@lo+4\ns_addc_u32 s1, s1, f@rel32@hi+12\n" +
                                DependentAdds(60) +
                                "s_swappc_b64 s[30:31], s[0:1]\ns_endpgm\n"
                                ".type f,@function\nf:\ns_waitcnt 0\ns_setpc_b64 s[30:31]\n"));
  EXPECT_THAT(fixed.refusals, testing::IsEmpty());
  EXPECT_THAT(fixed.file.text, HasSubstr("s_delay_alu"));
}

TEST(FixTest, AddendsGrowHoweverMuchPaddingFollowsGetPc) {
  const std::string fixed = FixedBody("gfx1100", "s_getpc_b64 s[0:1]\n.rept 40\ns_nop 0\n.endr\n" + DependentAdds(2) +
                                                     "s_add_u32 s0, s0, x@rel32@lo+172\n");
  EXPECT_THAT(fixed, testing::EndsWith("x@rel32@lo+176\n"));
}

TEST(FixTest, AWaitGoesBeforeAClauseOrEndsIt) {
  const std::string load = "global_load_b32 v1, v0, s[0:1]\n";
  const std::string clause = "s_clause 0x2\nglobal_load_b32 v2, v0, s[0:1]\nglobal_load_b32 v3, v0, s[0:1]\n";
  EXPECT_EQ(FixedBody("gfx1100", load + clause + "global_load_b32 v4, v1, s[0:1]\n"),
            load + "s_waitcnt vmcnt(0)\n" + clause + "global_load_b32 v4, v1, s[0:1]\n");
  EXPECT_EQ(FixedBody("gfx1100", clause + "global_load_b32 v4, v2, s[0:1]\n"),
            "s_clause 0x1" + clause.substr(clause.find('\n')) + "s_waitcnt vmcnt(1)\nglobal_load_b32 v4, v2, s[0:1]\n");
}

TEST(FixTest, DelaysArePackedAndKeepTheirAim) {
  const std::string head = "ds_load_b32 v9, v0\nv_add_f32 v1, v0, v0\n";
  const std::string expected =
      head +
      "s_delay_alu instid0(VALU_DEP_1) | instskip(SKIP_1) | instid1(VALU_DEP_1)\nv_add_f32 v2, v1, v1\n"
      "s_waitcnt lgkmcnt(0)\nv_add_f32 v3, v2, v9\n";
  EXPECT_EQ(FixedBody("gfx1100", head + "v_add_f32 v2, v1, v1\nv_add_f32 v3, v2, v9\n"), expected);
  EXPECT_EQ(FixedBody("gfx1100",
                      head + "s_delay_alu instid0(VALU_DEP_1) | instskip(NEXT) | instid1(VALU_DEP_1)\nv_add_f32 v2, "
                             "v1, v1\nv_add_f32 v3, v2, v9\n",
                      kDefaultRules),
            expected);
}

TEST(FixTest, RefusesWhatItCannotMove) {
  const std::string fault = "ds_read_b32 v1, v0\nv_mov_b32 v2, v1\n";
  for (const std::string& body : {fault + "s_setpc_b64 s[4:5]\n", ".long 0xbf850003\n" + fault + "s_endpgm\n",
                                  "s_getpc_b64 s[0:1]\ns_add_u32 s0, s0, 64\n" + fault}) {
    const Fixed fixed = Fix(Source("gfx942", body));
    EXPECT_EQ(fixed.file.text, Source("gfx942", body));
    EXPECT_THAT(fixed.refusals, ElementsAre(HasSubstr("k.s:")));
    EXPECT_EQ(std::ranges::count(fixed.remaining, Rule::kMissingWait, &Finding::rule), 1);
  }
}

constexpr std::string_view kFault = "ds_read_b32 v1, v0\nv_mov_b32 v2, v1\n";

TEST(FixTest, AnUnknownJumpBlocksOnlyItsOwnFunction) {
  const std::string text = Source(
      "gfx942", fmt::format("{0}s_endpgm\n.type j,@function\nj: ; wavecnt: kernel\n{0}s_setpc_b64 s[4:5]\n", kFault));
  const Fixed fixed = Fix(text);
  EXPECT_EQ(fixed.edits.inserted, 1);
  EXPECT_THAT(fixed.refusals, ElementsAre(testing::StartsWith("k.s:10: a jump here")));
  const Program input = Read(text);
  EXPECT_EQ(input.line(fixed.remaining.front().instruction), 9U);
}

TEST(FixTest, AWaitIsStillTightenedWhereNothingMayMove) {
  const Fixed fixed =
      Fix(Source("gfx942", "ds_read_b32 v1, v0\ns_waitcnt vmcnt(0)\nv_mov_b32 v2, v1\ns_setpc_b64 s[4:5]\n"));
  EXPECT_THAT(fixed.file.text, HasSubstr("vmcnt(0) lgkmcnt(0)"));
  EXPECT_THAT(fixed.refusals, testing::IsEmpty());
}

TEST(FixTest, ARefusedRepairIsNotCountedOn) {
  const Fixed fixed = Fix(Source("gfx942",
                                 "ds_read_b32 v3, v0\nds_read_b32 v1, v0\n.long 0xbf850002\nv_mov_b32 v2, "
                                 "v2\nv_mov_b32 v2, v1\nv_mov_b32 v4, v3\n"));
  EXPECT_THAT(fixed.file.text, testing::EndsWith("v_mov_b32 v2, v1\ns_waitcnt lgkmcnt(1)\nv_mov_b32 v4, v3\n"));
  EXPECT_THAT(fixed.refusals, ElementsAre(testing::StartsWith("k.s:5:")));
}

TEST(FixTest, AJumpMayHideAfterAWordThatDoesNotDecode) {
  const auto text = [](const char* word) {
    return Source("gfx942", fmt::format("{}.long 0xffffffff\n.long {}\ns_endpgm\n", kFault, word));
  };
  EXPECT_THAT(Fix(text("0xbf85fffb")).refusals, ElementsAre(HasSubstr("may count bytes across the edit")));
  EXPECT_EQ(Fix(text("0xbf850000")).edits.inserted, 1);
}

TEST(FixTest, AnOrgWithRoomIsNoObstacle) {
  EXPECT_THAT(FixedBody("gfx942", fmt::format("{}s_endpgm\n.org 64\n.globl j\nj: s_endpgm\n", kFault)),
              HasSubstr("s_waitcnt"));
}

TEST(FixTest, AnOffsetFromALabelIsKeptWhereverItIsWritten) {
  for (const char* use :
       {"to = k + 12\ns_branch to\n", "s_mov_b32 s0, k@abs32@lo + 12\n", ".section .rodata\n.quad k + 12\n"}) {
    const std::string text = Source("gfx942", fmt::format("{}s_cbranch_scc1 k\n{}", kFault, use));
    EXPECT_EQ(Fix(text).file.text, text);
  }
}

TEST(FixTest, AFunctionsAnnotationSurvivesARepairBeforeIt) {
  const std::string text = FixedBody("gfx1030", "s_endpgm\nf:\nv_mov_b32 v0, v1 ; wavecnt: callable\ns_endpgm\n");
  const Program program = Read(Source("gfx1030", text));
  ASSERT_EQ(program.functions.size(), 2U);
  EXPECT_TRUE(program.functions.back().callable);
  EXPECT_TRUE(program.op(program.functions.back().entry()).Is(Special::kWait));
}

int RemovedByOptimizing(const Program& program, const CostFunction& cost) {
  const FixOptions options = {.read = {}, .rules = kAllRules};
  const Constraints constraints(program);
  Draft draft(program, constraints, options.read);
  Optimize(draft, options, cost);
  return draft.edits().removed;
}

TEST(FixTest, ATrialThatCannotBeTimedNeverWins) {
  const Program program =
      Read(Source("gfx942", "ds_read_b32 v1, v0\ns_waitcnt lgkmcnt(0)\ns_waitcnt lgkmcnt(0)\ns_endpgm\n"));
  const auto edits_with = [&](std::optional<int64_t> once_edited) {
    const CostFunction cost = [&](const Program& tried, const std::vector<uint32_t>& functions, Load /*load*/) {
      return Cycles(functions.size(), tried.instructions.size() == program.instructions.size() ? 100 : once_edited);
    };
    return RemovedByOptimizing(program, cost);
  };
  EXPECT_EQ(edits_with(std::nullopt), 0);
  EXPECT_GT(edits_with(99), 0);
}

TEST(FixTest, AGainWithManyWavesAloneIsTakenForLuck) {
  const Program program =
      Read(Source("gfx942", "ds_read_b32 v1, v0\ns_waitcnt lgkmcnt(0)\nv_mov_b32 v3, 0\nv_mov_b32 v2, v1\ns_endpgm\n"));
  const auto is_changed = [&](int64_t alone, int64_t seeded, int64_t full) {
    const CostFunction cost = [&](const Program& tried, const std::vector<uint32_t>& functions, Load load) {
      const int64_t moved = load.waves != 1 ? full : load.seed ? seeded : alone;
      return Cycles(functions.size(), tried.op(1).Is(Special::kWait) ? 100 : moved);
    };
    return RemovedByOptimizing(program, cost) > 0;
  };
  EXPECT_TRUE(is_changed(90, 95, 100));
  EXPECT_FALSE(is_changed(100, 100, 89));
  EXPECT_FALSE(is_changed(90, 103, 89));
  EXPECT_FALSE(is_changed(99, 102, 100));
  EXPECT_FALSE(is_changed(90, 95, 101));
}

// The fields of an instruction that the checks read, as text.
std::vector<std::string> Summary(const Program& program) {
  std::vector<std::string> lines;
  for (const Instruction& instruction : program.instructions) {
    const int immediate = instruction.op->HasBranchOffset() ? 0 : instruction.op->immediate;
    lines.push_back(fmt::format("{} {} {} {:d}", instruction.op->opcode, immediate, instruction.target,
                                bool{instruction.is_target}));
  }
  for (const Block& block : program.functions.front().blocks)
    lines.push_back(fmt::format("{}-{}", block.begin, block.end));
  return lines;
}

TEST(FixTest, APatchInMemoryIsWhatItsTextReadsAs) {
  int edited = 0;
  for (const char* name : {"gemm.gfx942.s", "gemm.gfx1201.s", "rownorm.gfx1100.s"}) {
    std::string text = ReadFileBytes(WAVECNT_SOURCE_DIR "/tests/triton/" + std::string(name));
    for (size_t at = text.find("\ts_wait"); at != std::string::npos; at = text.find("\ts_wait", at + 400))
      text[at] = ';';
    // In memory the fill of an alignment keeps its length.
    for (size_t at = text.find("\t.p2align"); at != std::string::npos; at = text.find("\t.p2align", at)) text[at] = ';';
    const Program program = Read(text);
    const Sites sites(program);
    for (const Finding& finding : VerifyAll(program, kAllRules)) {
      const Patch patch = PlaceEdits(sites, finding.edits);
      ASSERT_EQ(Summary(Apply(patch).program), Summary(ReadProgram(PatchedFile(patch), {})))
          << name << ':' << program.line(finding.instruction);
      ++edited;
    }
  }
  EXPECT_GT(edited, 20);
}

}  // namespace
}  // namespace wavecnt
