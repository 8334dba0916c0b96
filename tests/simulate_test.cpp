// Relations that must hold whatever the timing parameters are.
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "driver/simulate_buffer.h"
#include "support.h"
#include "support/random.h"

namespace wavecnt {
namespace {

using testing::Contains;
using testing::HasSubstr;

KernelReport Simulate(std::string_view gpu, std::string_view body, const SimulationOptions& options = {}) {
  Options job;
  job.run = options;
  const absl::StatusOr<SimulateReport> report = SimulateBuffer({"k.s", Source(gpu, body)}, job);
  EXPECT_TRUE(report.ok()) << report.status();
  return report.ok() ? report->kernels.front() : KernelReport();
}

// Of a line of the body, from 1.
LineReport LineOf(const KernelReport& report, uint32_t line) {
  const auto found = std::ranges::find(report.lines, Place{.line = line + 2}, &LineReport::place);
  return found == report.lines.end() ? LineReport() : *found;
}

SimulationOptions Waves(int count) {
  SimulationOptions options;
  options.waves = count;
  options.simds = 1;
  return options;
}

std::string Streaming(std::string_view wait) {
  return fmt::format(
      "l: ; wavecnt: trip=20\nglobal_load_dword v1, v0, s[0:1]\nglobal_load_dwordx4 v[4:7], v0, s[0:1]\n{}\n"
      "v_add_f32 v2, v1, v1\ns_cbranch_scc1 l\ns_endpgm\n",
      wait);
}

class GenerationTest : public testing::TestWithParam<const char*> {};

TEST_P(GenerationTest, ALooserWaitIsNoSlowerAndNamesWhatItWaitedFor) {
  const KernelReport strict = Simulate(GetParam(), Streaming("s_waitcnt vmcnt(0)"));
  const KernelReport loose = Simulate(GetParam(), Streaming("s_waitcnt vmcnt(1)"));
  EXPECT_LT(loose.cycles, strict.cycles);
  EXPECT_EQ(Ranked(LineOf(loose, 4).waited_for).at(0).first.line, 4U);
  EXPECT_EQ(Ranked(LineOf(strict, 4).waited_for).at(0).first.line, 5U);
}

TEST_P(GenerationTest, MoreWavesHideLatency) {
  const std::string body = Streaming("s_waitcnt vmcnt(0)");
  const KernelReport one = Simulate(GetParam(), body, Waves(1));
  const KernelReport four = Simulate(GetParam(), body, Waves(4));
  EXPECT_EQ(four.instructions, 4 * one.instructions);
  EXPECT_LT(four.cycles, 2 * one.cycles);
}

TEST_P(GenerationTest, NearerLevelsAndFewerConflictsAreFaster) {
  const auto cycles = [](std::string_view access) {
    return Simulate(GetParam(), fmt::format("{}\ns_waitcnt 0\n", access)).cycles;
  };
  const std::string load = "global_load_dword v1, v0, s[0:1] ; wavecnt: ";
  EXPECT_LT(cycles(load + "hit=l0"), cycles(load + "hit=l2"));
  EXPECT_LT(cycles(load + "hit=l2"), cycles(load + "hit=dram"));
  EXPECT_EQ(cycles(load + "latency=900") - cycles(load + "latency=400"), 500);
  EXPECT_LT(cycles("ds_read_b32 v1, v0"), cycles("ds_read_b32 v1, v0 ; wavecnt: conflicts=8"));
}

INSTANTIATE_TEST_SUITE_P(Gpus, GenerationTest, testing::Values("gfx900", "gfx942", "gfx1030", "gfx1100"),
                         [](const auto& test) { return test.param; });

TEST(SimulateTest, EveryCycleIsAnIssueOrAStallInRealKernels) {
  for (const std::filesystem::path& path : ProjectFiles("tests/triton")) {
    const absl::StatusOr<SimulateReport> report = SimulateBuffer({path, ReadFileBytes(path)}, {});
    ASSERT_TRUE(report.ok()) << report.status();
    const KernelReport& kernel = report->kernels.front();
    StallsByCause summed;
    int64_t stalled = 0;
    for (const LineReport& line : kernel.lines) {
      for (const auto& [cause, cycles] : line.stalls) summed[cause] += cycles;
      stalled += line.stall_cycles;
    }
    EXPECT_EQ(summed, kernel.stalls) << path;
    EXPECT_EQ(stalled + kernel.issue_cycles, kernel.wave_cycles) << path;
    EXPECT_TRUE(kernel.stopped.empty() && kernel.stale.empty()) << path;
  }
}

TEST(SimulateTest, AWritebackDelaysTheReleaseByItsScope) {
  const auto cycles = [](std::string_view first) {
    return Simulate("gfx1200", fmt::format("{}\ns_wait_storecnt 0\nglobal_atomic_add_u32 v0, v1, s[0:1]\n", first))
        .cycles;
  };
  EXPECT_LT(cycles("s_nop 0"), cycles("global_wb scope:SCOPE_SE"));
  EXPECT_LT(cycles("global_wb scope:SCOPE_SE"), cycles("global_wb scope:SCOPE_SYS"));
}

TEST(SimulateTest, LoadsAfterAnInvalidateMiss) {
  const auto stalled = [](std::string_view first) {
    return LineOf(Simulate(
                      "gfx1200",
                      fmt::format(
                          "{}\ns_wait_loadcnt 0\nglobal_load_b32 v1, v0, s[0:1] ; wavecnt: hit=l0\ns_wait_loadcnt 0\n",
                          first)),
                  4)
        .stall_cycles;
  };
  EXPECT_LT(stalled("s_nop 0"), stalled("global_inv scope:SCOPE_SE"));
  EXPECT_LT(stalled("global_inv scope:SCOPE_SE"), stalled("global_inv scope:SCOPE_SYS"));
}

TEST(SimulateTest, AMissingDelayCostsTheOtherWaves) {
  const auto cycles = [](std::string_view delay) {
    return Simulate("gfx1100", fmt::format(".rept 200\n{}\nv_add_f32 v1, v1, v1\n.endr\n", delay), Waves(4)).cycles;
  };
  EXPECT_LT(2 * cycles("s_delay_alu instid0(VALU_DEP_1)"), cycles(""));
}

// These three are gaps that traces of gfx942 and gfx950 show.
TEST(SimulateTest, OnlyAPackedFloatWaitsForAnMfma) {
  const auto gap = [](std::string_view next) {
    const std::string mfma = "v_mfma_f32_16x16x16_f16 v[8:11], v[4:5], v[6:7], v[8:11]\n";
    return 4 + LineOf(Simulate("gfx942", mfma + std::string(next)), 2).stall_cycles;
  };
  EXPECT_EQ(gap("v_add_f32 v0, v1, v2"), 4);
  EXPECT_EQ(gap("v_pk_add_f32 v[0:1], v[0:1], v[2:3]"), 24);
}

TEST(SimulateTest, AnySaluWaitsAfterAValuWritesAnSgpr) {
  EXPECT_EQ(4 + LineOf(Simulate("gfx950", "v_readfirstlane_b32 s4, v0\ns_add_u32 s5, s6, 1\n"), 2).stall_cycles, 20);
}

TEST(SimulateTest, OnlyGfx950PairsTheValuWorkOfTwoWaves) {
  const auto cycles = [](std::string_view gpu, std::string_view instruction) {
    return Simulate(gpu, fmt::format(".rept 200\n{}\n.endr\n", instruction), Waves(4)).cycles;
  };
  EXPECT_LT(cycles("gfx950", "v_add_f32 v0, v1, v2"), cycles("gfx942", "v_add_f32 v0, v1, v2") * 8 / 10);
  EXPECT_EQ(cycles("gfx950", "v_pk_add_f32 v[0:1], v[2:3], v[4:5]"),
            cycles("gfx942", "v_pk_add_f32 v[0:1], v[2:3], v[4:5]"));
}

TEST(TimingTest, TheFirstReleasesDefaultLatencyStillAppliesToMatrixKernels) {
  Timing timing = BuiltInTiming(*FindGpu("gfx942"));
  ApplyModelFile(R"({"parameters": {"vmem_default_latency": 300}})", timing);
  EXPECT_EQ(timing.tiled_latency, 300);
  ApplyModelFile(R"({"parameters": {"tiled_latency": 200, "vmem_default_latency": 300}})", timing);
  EXPECT_EQ(timing.tiled_latency, 200);
}

TEST(SimulateTest, AFullCounterHoldsIssue) {
  EXPECT_GT(Simulate("gfx942", ".rept 20\nds_read_b32 v1, v0 ; wavecnt: latency=500\n.endr\n").stalls["counter-full"],
            0);
}

TEST(SimulateTest, ABarrierWaitsForTheWorkgroupOnly) {
  const std::string body = ".rept 50\nv_add_f32 v1, v0, v0\n.endr\ns_barrier\n";
  SimulationOptions apart = Waves(2);
  apart.workgroup_size = 64;
  EXPECT_GT(Simulate("gfx942", body, Waves(2)).stalls["barrier"],
            Simulate("gfx942", body, apart).stalls["barrier"] + 100);
}

TEST(SimulateTest, OccupancyFollowsTheDescriptor) {
  const auto waves = [](std::string_view fields) {
    return Simulate("gfx942", fmt::format("s_endpgm\n.amdhsa_kernel k\n{}\n.end_amdhsa_kernel\n", fields)).waves;
  };
  EXPECT_EQ(waves(".amdhsa_next_free_vgpr 32"), 32);
  EXPECT_EQ(waves(".amdhsa_next_free_vgpr 200"), 8);
  EXPECT_EQ(waves(".amdhsa_group_segment_fixed_size 32768"), 2);
  EXPECT_EQ(Simulate("gfx942", "s_endpgm").waves, 1);
}

constexpr std::string_view kCountDown = "l: s_sub_i32 s4, s4, 1\ns_cmp_gt_i32 s4, 0\ns_cbranch_scc1 l\n";

TEST(PathTest, TripCountsComeFromValuesAnnotationsFlagsOrAGuess) {
  const auto trips = [](std::string_view first, const SimulationOptions& options) {
    return LineOf(Simulate("gfx942", fmt::format("{}\ns_waitcnt 0\n{}", first, kCountDown), options), 3).count;
  };
  SimulationOptions flag;
  flag.trips = {{"l", 5}};
  SimulationOptions value;
  value.registers = {ParseRegisterSetting("s4=11")};
  SimulationOptions argument;
  argument.arguments = {ParseArgumentSetting("16=13")};
  EXPECT_EQ(trips("s_movk_i32 s4, 300", {}), 300);
  EXPECT_EQ(trips("s_movk_i32 s4, 300", flag), 5);
  EXPECT_EQ(trips("s_nop 0", value), 11);
  EXPECT_EQ(trips("s_load_dword s4, s[0:1], 16", argument), 13);
  EXPECT_EQ(trips("s_load_dword s4, s[0:1], 16 ; wavecnt: s4=17", {}), 17);
  EXPECT_EQ(trips("s_load_dword s4, s[0:1], 16 ; wavecnt: arg.16=19", {}), 19);
  EXPECT_THAT(Simulate("gfx942", kCountDown).assumptions,
              Contains(HasSubstr("the loop l has a default trip count of 8")));
}

TEST(PathTest, TakenIsAnExactShare) {
  const KernelReport report = Simulate(
      "gfx942", "l: ; wavecnt: trip=40\ns_cbranch_vccz m ; wavecnt: taken=0.25\ns_nop 0\nm: s_cbranch_scc1 l\n");
  EXPECT_EQ(LineOf(report, 3).count, 30);
  EXPECT_EQ(report.loops.at(0).iterations, 40);
}

TEST(PathTest, AGuessAgreesWithAnEarlierTestOfTheSameValue) {
  const KernelReport report = Simulate("gfx942", R"(s_cmp_eq_u32 s4, 1
s_cselect_b64 s[6:7], -1, 0
s_cbranch_scc1 a
a: s_cmp_lg_u32 s4, 1
s_cbranch_scc1 b
s_nop 0
b: s_andn2_b64 vcc, exec, s[6:7]
s_cbranch_vccnz c
s_nop 0
c: s_nop 0
)");
  EXPECT_EQ(LineOf(report, 6).count + LineOf(report, 9).count, 0);
  EXPECT_EQ(LineOf(report, 10).count, 1);
}

TEST(PathTest, ALoopWhoseOnlyExitIsInAnInnerOneEnds) {
  SimulationOptions options;
  options.max_instructions = 10000;
  const std::string body =
      "outer: s_nop 0\ninner: s_cbranch_execz done\ns_cbranch_execnz inner\ns_branch outer\ndone: s_endpgm\n";
  EXPECT_EQ(Simulate("gfx942", body, options).stopped, "");
  // One loop with two ways round, as a compiler leaves it. Its count is known, and its limit is not.
  options.waves = options.simds = 1;
  const KernelReport counting = Simulate("gfx942", R"(s_mov_b32 s0, 0
outer: s_nop 0
inner: s_cmp_eq_u32 s0, 3
s_cbranch_scc0 step
s_nop 0
step: s_add_i32 s0, s0, 1
s_cmp_eq_u32 s0, s4
s_cbranch_scc1 done
s_cbranch_vccnz outer
s_branch inner
done: s_endpgm
)",
                                         options);
  EXPECT_EQ(counting.stopped, "");
}

TEST(PathTest, AnInnerLoopKeepsTheOuterOneGoingOnlyIfItCountsOn) {
  SimulationOptions options = Waves(1);
  options.max_instructions = 100'000;
  // After a guess, the outer loop tests a flag. The inner one sets that when s2 comes to 800.
  const auto run = [&](std::string_view reset) {
    constexpr std::string_view kBody = R"(s_cbranch_vccz start
start: s_mov_b64 s[2:3], 0
outer: s_mov_b32 s0, 0
{}
inner: s_add_i32 s2, s2, 1
s_cmp_eq_u32 s2, 800
s_cselect_b32 s3, 1, s3
s_add_i32 s0, s0, 1
s_cmp_lt_u32 s0, 4
s_cbranch_scc1 inner
s_cmp_eq_u32 s3, 0
s_cbranch_scc1 outer
s_endpgm
)";
    return Simulate("gfx942", fmt::format(kBody, reset), options);
  };
  EXPECT_EQ(LineOf(run("s_nop 0"), 3).count, 200);
  const KernelReport repeating = run("s_mov_b32 s2, 0");
  EXPECT_EQ(repeating.stopped, "");
  EXPECT_THAT(repeating.assumptions, Contains(HasSubstr("would never leave is left")));
}

// Each block tests an unknown value, a flag or the lanes, and may set the flag. All can fall through to the end.
TEST(PathTest, GuessesNeverKeepAWaveGoing) {
  constexpr std::array kBranches = {"s_cmp_eq_u32 s{}, 1\ns_cbranch_scc0", "s_cmp_lt_u32 s{}, 9\ns_cbranch_scc1",
                                    "v_cmp_eq_u32 vcc, s{}, v1\ns_cbranch_vccnz", "s_cmp_eq_u32 s9, 0\ns_cbranch_scc1"};
  SimulationOptions options;
  options.max_instructions = 5'000'000;
  for (uint64_t seed = 0; seed < 300; ++seed) {
    Random random(seed);
    const uint64_t blocks = 2 + random.Below(6);
    std::string body = "s_cmp_eq_u32 s7, 0\ns_cbranch_scc1 b0\n";
    for (uint64_t block = 0; block < blocks; ++block) {
      body += fmt::format("b{}:\n", block);
      if (random.Below(3) == 0) body += fmt::format("s_mov_b32 s9, {}\n", random.Below(2));
      if (random.Below(3) == 0) body += fmt::format("v_readfirstlane_b32 s{}, v2\n", 2 + random.Below(3));
      body += fmt::format(fmt::runtime(kBranches[random.Below(kBranches.size())]), 2 + random.Below(3));
      body += fmt::format(" b{}\n", random.Below(blocks));
    }
    ASSERT_EQ(Simulate("gfx942", body + "s_endpgm\n", options).stopped, "") << body;
  }
}

TEST(PathTest, AnEndlessRunStopsAndNamesItsLoop) {
  SimulationOptions options;
  options.max_instructions = 1000;
  EXPECT_THAT(Simulate("gfx942", "s_nop 0\nspin: s_branch spin\n", options).stopped,
              HasSubstr("in the loop spin on line 4"));
}

TEST(StaleTest, NamesBothLines) {
  const KernelReport report = Simulate("gfx942", "ds_read_b32 v1, v0\nv_mov_b32 v2, v1\n");
  ASSERT_EQ(report.stale.size(), 1U);
  EXPECT_EQ(report.stale[0].producer, Place{.line = 3});
  EXPECT_EQ(report.stale[0].place.line, 4U);
}

TEST(StaleTest, OtherOrdersExposeWhatTheUsualOneHides) {
  const std::string body =
      "s_load_dword s4, s[0:1], 0\ns_load_dword s5, s[0:1], 4\ns_waitcnt lgkmcnt(1)\ns_mov_b32 s6, s4\n";
  EXPECT_THAT(Simulate("gfx942", body).stale, testing::IsEmpty());
  SimulationOptions worst;
  worst.worst_case = true;
  EXPECT_EQ(Simulate("gfx942", body, worst).stale.size(), 1U);
  size_t exposed = 0;
  for (SimulationOptions seeded; seeded.seed != 20; exposed += Simulate("gfx942", body, seeded).stale.size())
    seeded.seed = seeded.seed.value_or(0) + 1;
  EXPECT_GT(exposed, 0U);
  EXPECT_LT(exposed, 20U);
}

TEST(TimingTest, EveryModelGivesEveryParameterWithItsSource) {
  const std::string manual = ReadFileBytes(WAVECNT_SOURCE_DIR "/docs/timing.md");
#define WAVECNT_NAME(name) #name,
  const std::vector<std::string> names = {WAVECNT_TIMING_PARAMETERS(WAVECNT_NAME)
                                              WAVECNT_TIMING_BANDWIDTHS(WAVECNT_NAME)};
#undef WAVECNT_NAME
  for (const std::string& name : names) EXPECT_THAT(manual, HasSubstr("`" + name + "`"));
  for (const Gpu& gpu : AllGpus()) {
    const std::string model = DumpTiming(gpu);
    for (const std::string& name : names) {
      EXPECT_THAT(model, testing::ContainsRegex("\"" + name + "\": [^}]*\"(measured|documented|assumed)\""))
          << gpu.name;
    }
  }
}

}  // namespace
}  // namespace wavecnt
