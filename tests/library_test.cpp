// The public library, through its installed header alone.
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <wavecnt/wavecnt.h>

#include <future>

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

}  // namespace
}  // namespace wavecnt::v1
