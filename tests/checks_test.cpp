// Runs the sections of checks/*.s. Each opens with ";; NAME GPU [perf | tune | plain | -xnack | flat-is-global]".
//
// Without its "; cure" lines, a section must give just the findings that its lines expect, as in
// "; expect: RULE [HAZARD or SEVERITY] [=> FIX]", and fix-waits must repair them. With those lines it must be clean.
// No edit repairs an erratum, so its line is left out of that second form. Findings of any evidence are listed.
#include <fmt/core.h>
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <map>
#include <set>

#include "driver/fix_buffer.h"
#include "driver/verify_inputs.h"
#include "models/hazards.h"
#include "reports/explain.h"
#include "support.h"
#include "support/scan.h"

namespace wavecnt {
namespace {

struct Section {
  std::string name;
  std::string faulty;
  std::string cured;
  std::multimap<uint32_t, std::string> expected;  // By line of `faulty`.
  ReadOptions options;
  Rules rules = kDefaultRules;
  bool assumes_plain = false;

  Options Job(Rules some) const {
    Options job = WithRules(some, options);
    job.assumes_plain = assumes_plain;
    return job;
  }
};

Section OpenSection(const std::string& file, std::string_view header) {
  Section section;
  section.name = file + "_" + std::string(TakeUntil(header, ' '));
  std::ranges::replace(section.name, '-', '_');
  section.faulty = section.cured = Source(TakeUntil(header, ' '), "");
  if (header == "perf") section.rules |= {Rule::kMissingDelayAlu, Rule::kRedundantDelayAlu};
  section.assumes_plain = header == "plain";
  if (header == "tune" || header == "plain")
    section.rules |= {Rule::kRedundantWait, Rule::kExcessiveWait, Rule::kLoopWait, Rule::kRedundantNop};
  if (header == "-xnack") section.options.mattr = header;
  if (header == "flat-is-global") section.options.flat_is_global = true;
  return section;
}

std::vector<Section> AllSections() {
  std::vector<Section> sections;
  for (const std::filesystem::path& path : ProjectFiles("tests/checks")) {
    const std::string text = ReadFileBytes(path);
    for (std::string_view rest = text; !rest.empty();) {
      const std::string line(TakeUntil(rest, '\n'));
      if (line.starts_with(";; ")) {
        sections.push_back(OpenSection(path.stem(), line.substr(3)));
        continue;
      }
      Section& section = sections.back();
      if (line.find("; expect: erratum") == std::string::npos) section.cured += line + "\n";
      if (!line.ends_with("; cure")) section.faulty += line + "\n";
      if (const size_t mark = line.find("; expect: "); mark != std::string::npos) {
        section.expected.emplace(std::ranges::count(section.faulty, '\n'),
                                 line.substr(mark + std::string_view("; expect: ").size()));
      }
    }
  }
  return sections;
}

// In as much detail as the expectation has.
std::string Describe(const ReportedFinding& finding, std::string_view expected) {
  std::string text(RuleName(finding.rule));
  const std::string_view head = expected.substr(0, expected.find(" =>"));
  if (head.find(' ') != std::string_view::npos)
    text += " " + (finding.hazard.empty() ? std::string(SeverityName(finding.severity)) : finding.hazard);
  return head.size() < expected.size() ? text + " => " + finding.fix : text;
}

FileReport Check(const Section& section, const std::string& text) {
  const VerifyInput input = {"k.s", Bytes(text)};
  const VerifyReport report = VerifyInputs({&input, 1}, section.Job(section.rules)).value();
  EXPECT_THAT(report.errors, testing::IsEmpty()) << text;
  return report.files.empty() ? FileReport() : report.files.front();
}

// As an editor would, from lines and columns alone.
std::string WithEdits(std::string text, const std::vector<TextEdit>& edits) {
  const auto offset = [&](TextPosition position) {
    size_t at = 0;
    for (uint32_t line = 1; line < position.line; ++line) at = text.find('\n', at) + 1;
    return at + position.column - 1;
  };
  for (auto edit = edits.rbegin(); edit != edits.rend(); ++edit)
    text.replace(offset(edit->begin), offset(edit->end) - offset(edit->begin), edit->text);
  return text;
}

// An edit moves lines and changes operands, so a finding is told by its rule and its mnemonic.
std::string Identity(const ReportedFinding& finding) {
  return fmt::format("{} {} {}", RuleName(finding.rule), finding.hazard, LeadingName(finding.place.instruction));
}

class ChecksTest : public testing::TestWithParam<Section> {};

TEST_P(ChecksTest, FindsAndRepairs) {
  const Section& section = GetParam();
  const FileReport report = Check(section, section.faulty);
  std::multimap<uint32_t, std::string> found;
  for (const ReportedFinding& finding : report.findings) {
    const auto expected = section.expected.find(finding.place.line);
    found.emplace(finding.place.line,
                  Describe(finding, expected == section.expected.end() ? " " : std::string_view(expected->second)));
  }
  EXPECT_EQ(found, section.expected);

  if (section.cured != section.faulty) {
    EXPECT_THAT(VerifyAll(Read(section.cured, section.options), section.rules), testing::IsEmpty());
  }
  const Rules repairable = section.rules - Rules{Rule::kUnchecked, Rule::kErratum};
  const absl::StatusOr<FixReport> fixed = FixBuffer({"k.s", section.faulty}, section.Job(repairable));
  ASSERT_TRUE(fixed.ok()) << fixed.status();
  EXPECT_THAT(VerifyAll(Read(fixed->bytes, section.options), repairable), testing::IsEmpty()) << fixed->bytes;
}

TEST_P(ChecksTest, EachSuggestedFixCuresItsFindingAndMakesNoOther) {
  const Section& section = GetParam();
  const std::vector<ReportedFinding> findings = Check(section, section.faulty).findings;
  ASSERT_EQ(findings.size(), section.expected.size());
  for (const ReportedFinding& finding : findings) {
    if (finding.rule == Rule::kUnchecked || finding.rule == Rule::kErratum) continue;
    ASSERT_FALSE(finding.edits.empty()) << "line " << finding.place.line;
    std::vector<std::string> others;
    for (const ReportedFinding& other : findings) {
      if (&other != &finding) others.push_back(Identity(other));
    }
    const std::string edited = WithEdits(section.faulty, finding.edits);
    std::vector<std::string> left;
    for (const ReportedFinding& now : Check(section, edited).findings) left.push_back(Identity(now));
    EXPECT_THAT(left, testing::IsSubsetOf(others)) << edited;
  }
}

INSTANTIATE_TEST_SUITE_P(Sections, ChecksTest, testing::ValuesIn(AllSections()),
                         [](const auto& test) { return test.param.name; });

TEST(HazardsTest, EachHasAFailingAndAPassingSection) {
  std::set<std::string> covered;
  for (const Section& section : AllSections()) {
    for (const auto& [line, expected] : section.expected) {
      if (section.cured != section.faulty) covered.insert(expected.substr(expected.find(' ') + 1));
    }
  }
  for (const HazardInfo* hazard : AllHazardInfo()) {
    EXPECT_THAT(covered, testing::Contains(std::string(hazard->name)));
    EXPECT_THAT(Explain(hazard->name).value_or(""), testing::HasSubstr(std::string(hazard->source)));
  }
}

TEST(HazardsTest, NoTargetHasMoreRowsThanTheCheckHasBits) {
  for (const Gpu& gpu : AllGpus()) EXPECT_LE(HazardsOf(DefaultTarget(gpu)).size(), 64U) << gpu.name;
}

TEST(HazardsTest, TheManualHasTheWholeTable) {
  EXPECT_THAT(ReadFileBytes(WAVECNT_SOURCE_DIR "/docs/hazards.md"), testing::HasSubstr(HazardTableMarkdown()));
}

}  // namespace
}  // namespace wavecnt
