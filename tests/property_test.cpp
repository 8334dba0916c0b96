// Random programs with loops, joins and calls, on which the fixer, the verifier and the simulator must agree.
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "analysis/load.h"
#include "driver/fix_buffer.h"
#include "kernel/wording.h"
#include "measure/measure.h"
#include "support.h"

namespace wavecnt {
namespace {

constexpr uint64_t kPrograms = 40;
constexpr uint64_t kBlocks = 6;

// {0} and {1} are VGPR numbers, and {2} is an SGPR's.
std::vector<std::string> Statements(const Target& target, bool is_to_tune) {
  std::vector<std::string> statements = {"v_add_f32 v{0}, v{1}, v{1}", "v_mul_f32 v{0}, s{2}, v{1}",
                                         "s_mov_b32 s{2}, 1",          "ds_read_b32 v{0}, v{1}",
                                         "ds_write_b32 v{0}, v{1}",    "s_load_dword s{2}, s[0:1], 0",
                                         "v_rcp_f32 v{0}, v{1}",       "s_swappc_b64 s[30:31], s[2:3]"};
  const std::string offset = target.family() >= Family::kGfx12 ? "null" : "0";
  for (int copy = 0; copy < 2; ++copy)
    statements.push_back("buffer_load_dword v{0}, v{1}, s[4:7], " + offset + " offen");
  statements.push_back("buffer_store_dword v{0}, v{1}, s[4:7], " + offset + " offen");
  statements.emplace_back(target.family() >= Family::kGfx12 ? "s_barrier_signal -1\ns_barrier_wait -1" : "s_barrier");
  // Before gfx9, flat accesses with no descriptor keep a function from being tuned.
  if (target.family() >= (is_to_tune ? Family::kGfx9 : Family::kGfx7))
    statements.emplace_back("flat_load_dword v{0}, v[20:21]");
  if (target.family() != Family::kGfx942 && target.family() != Family::kGfx125)
    statements.emplace_back("exp mrt0 v{0}, v{1}, off, off");
  return statements;
}

std::string RandomProgram(const Gpu& gpu, Random& random, std::string_view padding = "") {
  const std::vector<std::string> statements = Statements(DefaultTarget(gpu), !padding.empty());
  std::string body = gpu.family == Family::kGfx125 ? "s_setreg_imm32_b32 hwreg(HW_REG_WAVE_MODE, 25, 1), 1\n" : "";
  for (uint64_t block = 0; block < kBlocks; ++block) {
    body += fmt::format(".L{}:\n{}", block, padding);
    for (uint64_t count = random.Below(8); count > 0; --count) {
      const std::string& statement = statements[random.Below(statements.size())];
      const std::array<uint64_t, 3> registers = {random.Below(10), random.Below(10), 8 + random.Below(4)};
      body += fmt::format(fmt::runtime(statement), registers[0], registers[1], registers[2]) + "\n";
    }
    body += fmt::format("s_cbranch_execz .L{}\n", random.Below(kBlocks));
  }
  return Source(gpu.name, body + (random.Below(3) == 0 ? "s_setpc_b64 s[30:31]\n" : "s_endpgm\n"));
}

void ExpectNothingStale(const Program& program, Random& random) {
  const Function& function = program.functions.front();
  for (int walk = 0; walk < 4; ++walk) {
    EXPECT_THAT(StaleOnPath(program, function, RandomPathThrough(function, function.entry(), 150, random)),
                testing::IsEmpty())
        << TextOf(program);
  }
}

class PropertyTest : public testing::TestWithParam<const char*> {};

TEST_P(PropertyTest, RepairsAreSafeTightAndStable) {
  Tally tally;
  for (uint64_t seed = 0; seed < kPrograms; ++seed) {
    Random random(seed);
    const Fixed fixed = Fix(RandomProgram(*FindGpu(GetParam()), random));
    const std::string& text = fixed.file.text;
    const Program program = Read(text);
    EXPECT_THAT(fixed.remaining, testing::IsEmpty()) << text;
    EXPECT_EQ(Fix(text).file.text, text);
    ExpectNothingStale(program, random);
    MutateWaits(program, 3, random, tally);
    // On gfx10.1 some hazards are cured by counter waits, which come after the others have been placed.
    if (program.target.family() != Family::kGfx101) CheckWaitsAreTight(program, tally);
    ASSERT_THAT(tally.failures, testing::IsEmpty()) << text;
  }
  EXPECT_GT(tally.counts["mutants: stale in the simulator on random paths"], 30);
  EXPECT_GT(tally.counts["verifier's reports: confirmed by the simulator"],
            tally.counts["verifier's reports"] * 8 / 10);
}

// Each block starts with a blanket wait and a nop, so that there is something to take away.
TEST_P(PropertyTest, OptimisedProgramsAreSafeStableAndNoSlower) {
  int64_t removed = 0;
  for (uint64_t seed = 0; seed < kPrograms; ++seed) {
    Random random(seed);
    const Gpu& gpu = *FindGpu(GetParam());
    const Waits drain = Waits::Zero(kCallCounters & CountersOf(gpu.family));
    const std::string padding = fmt::format("{}\ns_nop 1\n", fmt::join(SpellWaits(gpu.family, drain), "\n"));
    Options options = WithRules(kAllRules);
    options.assumes_plain = seed % 2 == 1;
    const absl::StatusOr<FixReport> result = FixBuffer({"k.s", RandomProgram(gpu, random, padding)}, options);
    ASSERT_TRUE(result.ok()) << result.status();
    const Program program = Read(result->bytes);
    EXPECT_THAT(VerifyAll(program), testing::IsEmpty()) << result->bytes;
    EXPECT_LE(result->gain->after.full(), result->gain->before.full());
    EXPECT_EQ(FixBuffer({"k.s", result->bytes}, options)->bytes, result->bytes);
    ExpectNothingStale(program, random);
    removed += result->edits.removed;
  }
  EXPECT_GT(removed, 5);
}

INSTANTIATE_TEST_SUITE_P(Gpus, PropertyTest,
                         testing::Values("gfx600", "gfx803", "gfx900", "gfx942", "gfx1010", "gfx1030", "gfx1100",
                                         "gfx1200", "gfx1250"),
                         [](const auto& test) { return test.param; });

TEST(TritonTest, IsCleanAndSurvivesStrippingAndMutation) {
  Tally tally;
  for (const std::filesystem::path& path : ProjectFiles("tests/triton")) {
    const Program program = ReadProgram(DecodeSource(path, ReadFileBytes(path)), {});
    EXPECT_THAT(VerifyAll(program, kDefaultFixRules), testing::IsEmpty()) << path;
    Random random(1);
    MutateWaits(program, 10, random, tally);
    StripAndFix(program, Stripped::kCounterWaits, tally);
    StripAndFix(program, Stripped::kPadding, tally);
  }
  EXPECT_THAT(tally.failures, testing::IsEmpty());
  EXPECT_GT(tally.counts["mutants: reported by the verifier"], 80);
}

TEST(TritonTest, APipelineWithoutItsWaitIsReported) {
  std::string text = ReadFileBytes(WAVECNT_SOURCE_DIR "/tests/triton/gemm.gfx950.s");
  text.erase(text.find("vmcnt(0) lgkmcnt(0)"), std::string_view("vmcnt(0)").size());
  EXPECT_THAT(VerifyAll(Read(text)), testing::Contains(testing::Field(&Finding::rule, Rule::kLdsRace)));
}

}  // namespace
}  // namespace wavecnt
