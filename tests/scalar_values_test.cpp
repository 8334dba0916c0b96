#include "scalar_values.h"

#include <gtest/gtest.h>

#include "support.h"

namespace wavecnt {
namespace {

ScalarValues::Value After(std::string_view body, RegisterRange registers = Registers(0)) {
  const Program program = Read(Source("gfx942", body));
  ScalarValues values;
  for (const Instruction& instruction : program.instructions)
    values.Execute(*instruction.op, instruction.NextAddress());
  return values.Get(registers);
}

TEST(ScalarValuesTest, Arithmetic) {
  EXPECT_EQ(After("s_add_u32 s0, -1, 2\ns_addc_u32 s1, 5, 0", Registers(0, 2)), 0x600000001U);
  EXPECT_EQ(After("s_sub_u32 s0, 0, 1\ns_subb_u32 s1, 5, 0", Registers(0, 2)), 0x4ffffffffU);
  EXPECT_EQ(After("s_movk_i32 s0, 0xfffe\ns_addk_i32 s0, 5\ns_mulk_i32 s0, -2"), 0xfffffffaU);
  EXPECT_EQ(After("s_mul_hi_i32 s0, -1, 2"), 0xffffffffU);
  EXPECT_EQ(After("s_mul_hi_u32 s0, -1, 2"), 1U);
  EXPECT_EQ(After("s_min_i32 s0, -1, 2"), 0xffffffffU);
  EXPECT_EQ(After("s_min_u32 s0, -1, 2"), 2U);
  EXPECT_EQ(After("s_ashr_i32 s0, -8, 33"), 0xfffffffcU);
  EXPECT_EQ(After("s_lshl_b64 s[0:1], 3, 33", Registers(0, 2)), 0x600000000U);
  EXPECT_EQ(After("s_lshl2_add_u32 s0, 3, 1"), 13U);
  EXPECT_EQ(After("s_bfe_i32 s0, 56, 0x30003"), 0xffffffffU);
  EXPECT_EQ(After("s_bfe_u32 s0, 56, 0x30003"), 7U);
}

TEST(ScalarValuesTest, Conditions) {
  EXPECT_EQ(After("s_cmp_lt_i32 -1, 0\ns_cselect_b32 s0, 7, s9"), 7U);
  EXPECT_EQ(After("s_cmp_lt_u32 -1, 0\ns_cselect_b32 s0, s9, 8"), 8U);
  EXPECT_EQ(After("s_mov_b32 s1, 0xffff\ns_cmpk_eq_u32 s1, 0xffff", Registers(kScc)), 1U);
  EXPECT_EQ(After("s_mov_b32 s1, 0xffff\ns_cmpk_eq_i32 s1, 0xffff", Registers(kScc)), 0U);
  EXPECT_EQ(After("s_add_i32 s0, 0x7fffffff, 1", Registers(kScc)), 1U);
}

TEST(ScalarValuesTest, NothingIsGuessed) {
  EXPECT_EQ(After("s_add_u32 s0, s9, 1"), std::nullopt);
  EXPECT_EQ(After("s_mov_b32 s0, 1\nv_readfirstlane_b32 s0, v0"), std::nullopt);
  EXPECT_EQ(After("s_mov_b32 s0, 1\ns_brev_b32 s0, s0"), std::nullopt);
}

}  // namespace
}  // namespace wavecnt
