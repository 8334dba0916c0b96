// Dropping paths must never drop one that some input takes.
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "analysis/feasible_paths.h"
#include "kernel/wording.h"
#include "scalar_values.h"
#include "support.h"
#include "support/random.h"

namespace wavecnt {
namespace {

constexpr uint64_t kBranchBlocks = 10;
constexpr auto kEdgeValues = std::to_array<int64_t>({0, 1, 2, 3, -1, INT32_MAX, INT32_MIN});

// {0} and {1} are SGPR numbers, and {2} is a constant.
constexpr auto kTests = std::to_array<std::string_view>(
    {"s_cmp_eq_u32 s{0}, {2}", "s_cmp_lg_u32 s{0}, {2}", "s_cmp_lt_u32 s{0}, {2}", "s_cmp_le_i32 s{0}, {2}",
     "s_cmp_gt_u32 {2}, s{0}", "s_cmp_ge_i32 {2}, s{0}", "s_cmp_gt_i32 s{0}, s{1}", "s_cmp_le_i32 s{0}, s{1}",
     "s_cmp_ge_u32 s{0}, s{1}", "s_cmp_lg_u32 s{0}, s{1}", "s_cmpk_lt_i32 s{0}, 0xffff", "s_bitcmp0_b32 s{0}, 1",
     "s_bitcmp1_b32 s{0}, 1", "s_cmp_eq_u64 s[4:5], 0", "s_and_b32 s{0}, s{1}, 1", "s_nop 0"});
constexpr auto kChanges = std::to_array<std::string_view>(
    {"s_mov_b32 s{0}, {2}", "s_mov_b32 s{0}, s{1}", "s_add_u32 s{0}, s{1}, 1", "s_cselect_b32 s{0}, {2}, 0",
     "s_cselect_b64 vcc, -1, 0", "s_mov_b64 vcc, s[4:5]", "s_cmov_b32 s{0}, {2}", "s_addk_i32 s{0}, 1",
     "s_lshr_b32 s{0}, s{1}, 1", "s_subb_u32 s{0}, s{1}, 0", "s_sub_i32 s{0}, s{1}, {2}"});
constexpr auto kConditions = std::to_array<std::string_view>({"scc0", "scc1", "scc0", "scc1", "vccz", "vccnz"});

template <typename List>
auto Pick(const List& list, Random& random) {
  return list[random.Below(list.size())];
}

std::string RandomBranches(Random& random) {
  std::string body;
  const auto add = [&](std::string_view statement) {
    const std::array<uint64_t, 2> registers = {4 + random.Below(3), 4 + random.Below(3)};
    body += fmt::format(fmt::runtime(statement), registers[0], registers[1], Pick(kEdgeValues, random)) + "\n";
  };
  for (uint64_t block = 0; block < kBranchBlocks; ++block) {
    body += fmt::format(".L{}:\n", block);
    if (random.Below(3) == 0) add(Pick(kChanges, random));
    add(Pick(kTests, random));
    const uint64_t target = random.Below(5) == 0 ? random.Below(kBranchBlocks) : block + 1 + random.Below(2);
    body += fmt::format("s_cbranch_{} .L{}\n", Pick(kConditions, random), std::min(target, kBranchBlocks));
  }
  return Source("gfx900", body + fmt::format(".L{}:\ns_endpgm\n", kBranchBlocks));
}

bool RunStaysWithin(const Program& program, const Function& graph, Random& random) {
  ScalarValues values;
  for (const int reg : {4, 5, 6, kVcc, kVcc + 1}) values.Set(Registers(reg), Pick(kEdgeValues, random));
  values.Set(Registers(kScc), random.Below(2));
  const Block* block = &graph.blocks.front();
  for (int steps = 0; steps < 60 && program.instructions[block->end - 1].transfer != Transfer::kEnd; ++steps) {
    for (uint32_t at = block->begin; at < block->end; ++at) values.Execute(program.op(at), 0);
    const auto* edge =
        std::ranges::find(block->successors, values.Decide(program.op(block->end - 1)).value(), &Edge::taken);
    if (edge == block->successors.end()) return false;
    block = &graph.blocks[edge->block];
  }
  return true;
}

TEST(PathsTest, EveryRunOfARandomProgramIsKept) {
  int pruned = 0;
  for (uint64_t seed = 0; seed < 600; ++seed) {
    Random random(seed);
    const Program program = Read(RandomBranches(random));
    const std::optional<Function> feasible = FeasiblePaths(program, program.functions.front());
    pruned += feasible ? 1 : 0;
    for (int run = 0; feasible && run < 150; ++run)
      ASSERT_TRUE(RunStaysWithin(program, *feasible, random)) << TextOf(program);
  }
  EXPECT_GT(pruned, 300);
}

TEST(PathsTest, ManyFlagsGiveABoundedGraphThatKeepsTheNearest) {
  std::string flags;
  for (int reg = 10; reg < 50; ++reg) flags += fmt::format("s_cmp_eq_u32 s{}, 0\ns_cbranch_scc1 1\ns_nop 0\n", reg);
  const std::string skip = "s_cmp_eq_u32 s4, 0\ns_cbranch_scc1 1\n";
  const Program program =
      Read(Source("gfx900", flags + "s_cmp_eq_u32 s4, 0\ns_cbranch_scc1 2\nds_read_b32 v1, v0\n" + skip +
                                "s_waitcnt lgkmcnt(0)\nv_mov_b32 v2, v1\n" + flags + "s_endpgm\n"));
  const Function& function = program.functions.front();
  EXPECT_LE(FeasiblePaths(program, function).value().blocks.size(), 129 * function.blocks.size());
  EXPECT_THAT(VerifyAll(program), testing::IsEmpty());
}

TEST(PathsTest, AValueOutlastsAFewFlagsThatAreTestedSooner) {
  std::string flags;
  for (int reg = 10; reg < 15; ++reg) flags += fmt::format("s_cmp_eq_u32 s{}, 0\ns_cbranch_scc1 1\ns_nop 0\n", reg);
  const std::string load = "s_cmp_eq_u32 s4, 0\ns_cbranch_scc1 2\nds_read_b32 v1, v0\n";
  const std::string use = "s_cmp_eq_u32 s4, 0\ns_cbranch_scc1 1\ns_waitcnt lgkmcnt(0)\nv_mov_b32 v2, v1\ns_endpgm\n";
  EXPECT_THAT(VerifyAll(Read(Source("gfx900", load + flags + flags + use))), testing::IsEmpty());
}

TEST(PathsTest, AFactNamesAnArgumentByTheMetadata) {
  const auto text = [](std::string_view fact) {
    return Source("gfx900",
                  fmt::format("; wavecnt: assume={}\n", fact) +
                      "s_load_dwordx2 s[4:5], s[0:1], 8\ns_waitcnt lgkmcnt(0)\nds_read_b32 v1, v0\ns_cmp_eq_u32 s5, 0\n"
                      "s_cbranch_scc1 1\ns_waitcnt lgkmcnt(0)\nv_mov_b32 v2, v1\n.amdgpu_metadata\namdhsa.kernels:\n"
                      "  - {.name: k, .args: [{.name: M, .offset: 8, .size: 4}, {.name: K, .offset: 12, .size: "
                      "4}]}\n.end_amdgpu_metadata\n");
  };
  EXPECT_THAT(VerifyAll(Read(text("arg.K>0"))), testing::IsEmpty());
  EXPECT_THAT(VerifyAll(Read(text("arg.12!=0"))), testing::IsEmpty());
  EXPECT_THAT(VerifyAll(Read(text("arg.K>=0"))), testing::SizeIs(1));
  EXPECT_THAT(VerifyAll(Read(text("arg.M>0"))), testing::SizeIs(1));
  EXPECT_THAT(ErrorOf(text("arg.N>0")), testing::HasSubstr("no argument 'N'"));
  EXPECT_THAT(ErrorOf(text("v4>0")), testing::StartsWith("k.s:3: error: assume="));
}

}  // namespace
}  // namespace wavecnt
