// The public library, through its installed header alone.
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <wavecnt/wavecnt.h>

#include <fstream>
#include <future>
#include <numeric>
#include <sstream>

namespace wavecnt::v1 {
namespace {

using testing::HasSubstr;

constexpr std::string_view kLoop = ".Lloop:\nds_read_b32 v1, v0\nv_mov_b32 v2, v1\ns_cbranch_execnz .Lloop\ns_endpgm\n";

Options For(const std::string& gpu) {
  Options options;
  options.mcpu = gpu;
  return options;
}

TEST(LibraryTest, VerifiesFixesAndSimulates) {
  const Verified verified = Verify(kLoop, For("gfx942"));
  EXPECT_EQ(verified.status, Status::kFault);
  ASSERT_EQ(verified.findings.size(), 1U);
  const Finding& finding = verified.findings.front();
  EXPECT_EQ(std::tie(finding.rule, finding.line, finding.producer_line, finding.fix),
            std::tuple("missing-wait", 3, 2, "s_waitcnt lgkmcnt(0)"));
  EXPECT_THAT(verified.report, HasSubstr("<buffer>:3:1: error"));
  EXPECT_EQ(Simulate(kLoop, For("gfx942")).status, Status::kFault);

  const Fixed fixed = Fix(kLoop, For("gfx942"));
  EXPECT_EQ(std::tie(fixed.status, fixed.inserted), std::tuple(Status::kClean, 1));
  Launch launch;
  launch.trips[".Lloop"] = 10;
  const Simulated run = Simulate(fixed.text, For("gfx942"), launch);
  EXPECT_EQ(run.status, Status::kClean);
  EXPECT_EQ(run.kernels.at(0).instructions, 41);
  EXPECT_GT(run.kernels.at(0).stalls.at("lgkmcnt"), 0);
}

TEST(LibraryTest, RunsAKernelOnArrays) {
  std::ostringstream code;
  code << std::ifstream(WAVECNT_SOURCE_DIR "/examples/run/reverse.s").rdbuf();
  std::vector<float> x(256);
  std::iota(x.begin(), x.end(), 0);
  std::vector<float> y(256);
  Launch launch;
  launch.floats["scale"] = 2;
  launch.arrays = {{"x", {std::as_const(x).data(), 1024, "f32"}}, {"8", {y.data(), 1024}}};
  const Ran ran = v1::Run(code.str(), {}, launch);
  EXPECT_EQ(std::tie(ran.status, ran.finished, ran.findings.at(0).rule),
            std::tuple(Status::kFault, true, "missing-wait"));
  EXPECT_EQ(std::tie(y.front(), y.back()), std::tuple(510, 0));
  launch.worst_case = true;
  EXPECT_EQ(v1::Run(code.str(), {}, launch).corrupted, std::vector<std::string>{"y"});
  const std::string fixed = Fix(code.str()).text;
  EXPECT_EQ(v1::Run(fixed, {}, launch).status, Status::kClean);

  std::string other = fixed;
  other.replace(other.find("v_mul"), 5, "v_add");
  EXPECT_EQ(Diff(fixed, other, {}, launch).different_results, std::vector<std::string>{"reverse"});
  launch.arrays.at("8").is_writable = false;
  EXPECT_THAT(v1::Run(other, {}, launch).error, HasSubstr("read-only"));
}

TEST(LibraryTest, BadInputAndBadOptionsAreResults) {
  EXPECT_THAT(Verify(kLoop).error, HasSubstr("names no target"));
  EXPECT_THAT(Fix("nonsense", For("gfx942")).error, HasSubstr("<buffer>:1: error"));
  EXPECT_EQ(Simulate("", For("gfx942")).status, Status::kBadInput);
  for (std::string Options::* field : {&Options::format, &Options::fail_on, &Options::kernel, &Options::mattr}) {
    Options options = For("gfx942");
    options.*field = "nonsense";
    EXPECT_EQ(Verify(kLoop, options).status, Status::kBadInput);
  }
}

TEST(LibraryTest, ThreadsMayCallItAtOnce) {
  std::vector<std::future<Fixed>> results;
  for (const char* gpu : {"gfx803", "gfx942", "gfx1100", "gfx1200"}) {
    results.push_back(std::async(std::launch::async, [gpu] { return Fix(kLoop, For(gpu)); }));
  }
  for (std::future<Fixed>& result : results) EXPECT_THAT(result.get().text, HasSubstr("s_wait"));
}

TEST(LibraryTest, AFindingSaysWhereItIsAndHowToEditIt) {
  Options options;
  options.name = "k.s";
  options.mcpu = "gfx942";
  const Verified verified = Verify("v_rcp_f32 v1, v0\n  v_mov_b32 v2, v1\ns_endpgm\n", options);
  ASSERT_EQ(verified.findings.size(), 1U);
  const Finding& finding = verified.findings.front();
  EXPECT_THAT(finding.hazard, testing::StartsWith("trans"));
  EXPECT_EQ(std::tie(finding.evidence, finding.path, finding.line, finding.column),
            std::tuple("established", "k.s", 2U, 3U));
  EXPECT_THAT(finding.edits, testing::ElementsAre(testing::FieldsAre(2U, 1U, 2U, 1U, "  s_nop 0\n")));
}

TEST(LibraryTest, AMissingWaitHasAMarginAndAHazardHasNone) {
  // LDS takes 48 cycles, and an instruction 4.
  EXPECT_EQ(Verify(kLoop, For("gfx942")).findings.at(0).margin_cycles, 4 - 48);
  EXPECT_EQ(Verify("v_rcp_f32 v1, v0\nv_mov_b32 v2, v1\ns_endpgm\n", For("gfx942")).findings.at(0).margin_cycles,
            std::nullopt);
}

TEST(LibraryTest, InsertsABarrierOnlyIfAllowed) {
  std::ostringstream code;
  code << std::ifstream(WAVECNT_SOURCE_DIR "/examples/run/reverse.s").rdbuf();
  std::string racy = Fix(code.str()).text;
  const std::string_view barrier = "s_barrier";
  racy.replace(racy.find(barrier), barrier.size(), "s_nop 0");

  const Fixed padded = Fix(racy);
  EXPECT_EQ(std::tie(padded.status, padded.remaining.at(0).rule), std::tuple(Status::kFault, "lds-race"));
  EXPECT_TRUE(padded.remaining.at(0).margin_cycles.has_value());
  EXPECT_THAT(padded.text, testing::Not(HasSubstr(barrier)));

  Options options;
  options.allow = {"barriers"};
  const Fixed cured = Fix(racy, options);
  EXPECT_EQ(cured.status, Status::kClean);
  EXPECT_THAT(cured.text, HasSubstr(barrier));
  options.allow = {"everything"};
  EXPECT_EQ(Fix(racy, options).status, Status::kBadInput);
}

TEST(LibraryTest, TimesALaunchAndComparesTwoVersions) {
  constexpr std::string_view kGood =
      "global_load_dword v1, v0, s[0:1]\ns_waitcnt vmcnt(0)\nv_mov_b32 v2, v1\ns_endpgm\n";
  Options options;
  options.mcpu = "gfx942";
  Launch launch;
  launch.device = "mi300x";
  const auto microseconds = [&](uint32_t rows) {
    launch.grid = {1000, rows};
    return Simulate(kGood, options, launch).kernels.at(0).microseconds;
  };
  EXPECT_GT(microseconds(1000), 2 * microseconds(1));
  launch.device = "mi0";
  EXPECT_THAT(Simulate(kGood, options, launch).error, testing::HasSubstr("no device is named 'mi0'"));
  const Diffed diffed = Diff(kGood, "global_load_dword v5, v0, s[0:1]\nv_mov_b32 v2, v5\ns_endpgm\n", options);
  EXPECT_EQ(diffed.status, Status::kFault);
  EXPECT_THAT(diffed.new_findings, testing::ElementsAre(testing::Field(&Finding::line, 2U)));
  EXPECT_EQ(Disassemble(kGood, options).status, Status::kBadInput);
}

TEST(LibraryTest, TakesAnyOptionByNameAndAnyBytes) {
  Options options = For("gfx942");
  options.name = "caf\xe9 \"1\".s";
  EXPECT_EQ(Verify(kLoop, options).findings.at(0).path, options.name);
  EXPECT_THAT(Fix("ds_read_b32 v1, v0 ; \xe9\nv_mov_b32 v2, v1\n", options).text, HasSubstr("\xe9\ns_waitcnt"));
  options.more = {{"only", "missing-nop"}};
  EXPECT_EQ(Verify(kLoop, options).status, Status::kClean);
  EXPECT_THAT(Simulate(kLoop, options).error, HasSubstr("simulate has no option 'only'"));
}

TEST(LibraryTest, HasTheGatesOnTime) {
  constexpr std::string_view kSlower = "s_nop 7\ns_nop 7\ns_endpgm\n";
  Launch launch;
  launch.max_cycles = Simulate(kSlower, For("gfx942")).kernels.at(0).cycles;
  EXPECT_EQ(Simulate(kSlower, For("gfx942"), launch).status, Status::kClean);
  --*launch.max_cycles;
  EXPECT_EQ(Simulate(kSlower, For("gfx942"), launch).status, Status::kFault);
  launch = {};
  launch.max_slowdown = 2.5;
  EXPECT_EQ(Diff(kSlower, "s_nop 0\ns_endpgm\n", For("gfx942"), launch).status, Status::kClean);
  const Diffed diffed = Diff("s_nop 0\ns_endpgm\n", kSlower, For("gfx942"), launch);
  EXPECT_EQ(diffed.status, Status::kFault);
  EXPECT_THAT(diffed.notes, testing::Contains(HasSubstr("--max-slowdown allows 2.5%")));
}

TEST(LibraryTest, FailsOnASearchThatIsNotCompleteIfAsked) {
  constexpr std::string_view kUnproven =
      "global_load_dword v1, v0, s[0:1]\ns_waitcnt vmcnt(0)\nds_write_b32 v1, v0\ns_endpgm\n";
  Options options = For("gfx942");
  options.workgroup_size = {256};
  EXPECT_EQ(Verify(kUnproven, options).status, Status::kClean);
  options.fail_on = "unproven";
  const Verified verified = Verify(kUnproven, options);
  EXPECT_EQ(verified.status, Status::kFault);
  EXPECT_THAT(verified.notes, testing::Contains(HasSubstr("not complete")));
}

}  // namespace
}  // namespace wavecnt::v1
