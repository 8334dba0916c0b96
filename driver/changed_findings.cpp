#include "driver/changed_findings.h"

#include <map>
#include <set>

#include "verifier/verify.h"

namespace wavecnt::inline driver {
namespace {

// With those that an earlier one hides, since curing that one does not make them new.
std::vector<Finding> FindingsOf(FunctionIn function, const Options& options) {
  Workers alone(1);
  std::vector<Finding> findings =
      Verify(function.program, {function.index}, options.RulesToVerify(), alone, Masked::kAtOtherInstructions);
  std::erase_if(findings, [](const Finding& finding) { return finding.is_only_counted; });
  return findings;
}

// A hidden fault is told only if nothing else is, and then only the first of each producer.
FileReport ReportOf(FunctionIn function, std::vector<Finding> findings) {
  const bool has_plain = !std::ranges::all_of(findings, &Finding::is_masked);
  std::set<uint32_t> producers;
  std::erase_if(findings, [&](const Finding& finding) {
    return finding.is_masked && (has_plain || !producers.insert(finding.producer).second);
  });
  std::ranges::stable_sort(findings, std::greater(), &Finding::severity);
  FileReport report = MakeFileReport(function.program, {}, findings);
  report.notes.clear();
  return report;
}

// Takes from both the findings whose keys are equal, one for one.
template <typename KeyBefore, typename KeyAfter>
void Cancel(std::vector<Finding>& before, const KeyBefore& key_before, std::vector<Finding>& after,
            const KeyAfter& key_after) {
  using Key = std::tuple<Rule, Severity, std::string_view, uint64_t>;
  std::map<Key, int> own;
  std::map<Key, int> other;
  const auto key = [](const Finding& f, const auto& rest) { return Key(f.rule, f.severity, f.hazard, rest(f)); };
  for (const Finding& finding : before) ++own[key(finding, key_before)];
  for (const Finding& finding : after) ++other[key(finding, key_after)];
  std::erase_if(before, [&](const Finding& finding) { return other[key(finding, key_before)]-- > 0; });
  std::erase_if(after, [&](const Finding& finding) { return own[key(finding, key_after)]-- > 0; });
}

}  // namespace

std::pair<FileReport, FileReport> ChangedFindings(FunctionIn before, FunctionIn after, const Alignment& alignment,
                                                  const Options& options) {
  std::vector<Finding> own = FindingsOf(before, options);
  std::vector<Finding> other = FindingsOf(after, options);
  Cancel(
      own, [&](const Finding& f) { return alignment.InstructionAfter(f.instruction); }, other,
      std::mem_fn(&Finding::instruction));
  // Where code has been rearranged, a fault between the same two kinds of instruction is taken for the same.
  const auto opcodes = [](const Program& program) {
    return [&program](const Finding& f) {
      return uint64_t{program.op(f.instruction).opcode} << 32 |
             (f.producer == kNowhere ? 0 : program.op(f.producer).opcode);
    };
  };
  std::vector<Finding> cured;
  std::erase_if(own, [&](const Finding& finding) {
    const bool is_in_place = alignment.IsInPlace(finding.instruction) &&
                             (finding.producer == kNowhere || alignment.IsInPlace(finding.producer));
    if (is_in_place) cured.push_back(finding);
    return is_in_place;
  });
  Cancel(own, opcodes(before.program), other, opcodes(after.program));
  cured.insert(cured.end(), own.begin(), own.end());
  return {ReportOf(before, std::move(cured)), ReportOf(after, std::move(other))};
}

FileReport AllFindings(const Program& program, uint32_t function, const Options& options) {
  return ReportOf({program, function}, FindingsOf({program, function}, options));
}

}  // namespace wavecnt::inline driver
