#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "kernel/wording.h"
#include "support.h"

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

}  // namespace
}  // namespace wavecnt
