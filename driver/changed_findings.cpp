#include "driver/changed_findings.h"

#include <map>
#include <set>

#include "driver/find_faults.h"
#include "driver/pricing.h"

namespace wavecnt::inline driver {
namespace {

struct CheckedVersion {
  // Masked findings are listed too. Otherwise they would seem new once the finding that hides them is cured, and a new
  // one could hide behind an old finding.
  CheckedVersion(FunctionIn function, const Options& options) : program(function.program) {
    Workers alone(1);
    ProgramAnalyses analyses(program);
    findings = FindFaults(analyses, {function.index}, options.RulesToVerify(), alone, Masked::kEveryUse, &lds);
    PriceFindings(program, findings);
    std::erase_if(findings, [](const Finding& finding) { return finding.is_only_counted; });
  }

  const Program& program;
  LdsCoverage lds;
  std::vector<Finding> findings;
};

// A hidden fault is told only if no plain one is as grave, and then only the first of each producer.
FileReport ReportOfChanges(const Program& program, std::vector<Finding> findings) {
  std::ranges::stable_sort(findings, std::greater(), &Finding::severity);
  const auto plain = std::ranges::find(findings, false, &Finding::is_masked);
  const std::optional<Severity> gravest = plain == findings.end() ? std::nullopt : std::optional(plain->severity);
  std::set<uint32_t> producers;
  std::erase_if(findings, [&](const Finding& finding) {
    return finding.is_masked && (gravest >= finding.severity || !producers.insert(finding.producer).second);
  });
  FileReport report = MakeFileReport(program, {}, findings);
  report.notes.clear();
  return report;
}

// By how much the tightest wait on a fault's route misses what it needs. Greatest if there is no such wait.
int WaitShortfall(const Program& program, const Finding& finding, const Waits& needed) {
  int shortfall = Waits::kNone;
  for (const Stretch stretch : finding.route) {
    for (uint32_t at = stretch.first; at <= stretch.last; ++at) {
      const Waits& waits = program.op(at).waits;
      for (const Counter counter : (waits.counters() & needed.counters()))
        shortfall = std::min(shortfall, waits[counter] - needed[counter]);
    }
  }
  return shortfall;
}

// How far a fault is from its cure, in wait states or in operations that a wait leaves in flight.
int ShortfallOf(const Program& program, const Finding& finding) {
  int shortfall = 0;
  for (const Edit& edit : finding.edits) {
    if (const auto* states = edit.As<AddWaitStates>()) shortfall += states->count;
    if (const auto* nops = edit.As<AddVectorNops>()) shortfall += nops->count;
    if (const auto* wait = edit.As<AddWait>()) shortfall += WaitShortfall(program, finding, wait->waits);
  }
  return shortfall;
}

// Pairs the findings of two versions, one for one. Those that are left are cured or new.
class FindingMatcher {
 public:
  FindingMatcher(const CheckedVersion& before, const CheckedVersion& after, const Alignment& alignment)
      : before_(before), after_(after), alignment_(alignment), old_(before.findings), new_(after.findings) {
    Match([&](const Finding& f) { return Ends(alignment_.InstructionAfter(f.instruction), ProducerAfter(f)); },
          [](const Finding& f) { return Ends(f.instruction, f.producer); });
    // Between two instructions that are as they were, a fault cannot be one that has moved.
    SetAsideInPlace(old_, &Alignment::IsInPlace, cured_);
    SetAsideInPlace(new_, &Alignment::WasInPlace, added_);
    // The producer has been rewritten.
    Match([&](const Finding& f) { return Ends(alignment_.InstructionAfter(f.instruction), 0); },
          [](const Finding& f) { return Ends(f.instruction, 0); });
    // The code has been rearranged.
    Match([&](const Finding& f) { return Opcodes(before_.program, f); },
          [&](const Finding& f) { return Opcodes(after_.program, f); });
    std::ranges::move(old_, std::back_inserter(cured_));
    std::ranges::move(new_, std::back_inserter(added_));
    for (std::vector<Finding>* findings : {&cured_, &added_})
      std::ranges::stable_sort(*findings, {}, &Finding::instruction);
  }

  const std::vector<Finding>& cured() const { return cured_; }
  const std::vector<Finding>& added() const { return added_; }

 private:
  using Ends = std::pair<uint32_t, uint32_t>;  // Something of the consumer, and of the producer.

  static Ends Opcodes(const Program& program, const Finding& finding) {
    return {program.op(finding.instruction).opcode,
            finding.producer == kNowhere ? kNowhere : program.op(finding.producer).opcode};
  }

  // A producer that is gone is not the same as none.
  uint32_t ProducerAfter(const Finding& finding) const {
    return finding.producer == kNowhere ? kNowhere
                                        : std::min(alignment_.InstructionAfter(finding.producer), kNowhere - 1);
  }

  void SetAsideInPlace(std::vector<Finding>& findings, bool (Alignment::*is_in_place)(uint32_t) const,
                       std::vector<Finding>& aside) const {
    std::erase_if(findings, [&](const Finding& finding) {
      const bool has_stayed = (alignment_.*is_in_place)(finding.instruction) &&
                              (finding.producer == kNowhere || (alignment_.*is_in_place)(finding.producer));
      if (has_stayed) aside.push_back(finding);
      return has_stayed;
    });
  }

  template <typename EndsBefore, typename EndsAfter>
  void Match(const EndsBefore& ends_before, const EndsAfter& ends_after) {
    using Key = std::tuple<Rule, Severity, std::string_view, Ends>;
    std::multimap<Key, Finding> unmatched;
    for (const Finding& f : std::exchange(old_, {}))
      unmatched.emplace(Key(f.rule, f.severity, f.hazard, ends_before(f)), f);
    for (Finding& finding : std::exchange(new_, {})) {
      const Key key(finding.rule, finding.severity, finding.hazard, ends_after(finding));
      const auto twin = unmatched.lower_bound(key);
      if (twin == unmatched.end() || twin->first != key) {
        new_.push_back(std::move(finding));
        continue;
      }
      if (ShortfallOf(after_.program, finding) > ShortfallOf(before_.program, twin->second)) {
        finding.message += "; the old version had this fault, and it is now worse";
        added_.push_back(std::move(finding));
      }
      unmatched.erase(twin);
    }
    for (auto& [key, finding] : unmatched) old_.push_back(std::move(finding));
  }

  const CheckedVersion& before_;
  const CheckedVersion& after_;
  const Alignment& alignment_;
  std::vector<Finding> old_;  // These two are yet to be matched.
  std::vector<Finding> new_;
  std::vector<Finding> cured_;
  std::vector<Finding> added_;
};

std::vector<Assumed> AssumedIn(const LdsCoverage& lds) {
  std::vector<Assumed> assumed;
  assumed.reserve(lds.assumptions.size());
  for (const LdsCoverage::Assumption& one : lds.assumptions) assumed.push_back({one.kind, one.reason, one.help});
  return assumed;
}

ProofChange ProofChangeOf(const LdsCoverage& before, const LdsCoverage& after) {
  if (after.is_complete() && after.accesses == 0) return ProofChange::kNotSought;
  if (after.is_complete()) return before.is_complete() ? ProofChange::kHolds : ProofChange::kGained;
  if (before.is_complete()) return ProofChange::kLost;
  const auto is_new = [&](const LdsCoverage::Assumption& assumption) {
    return std::ranges::count(before.assumptions, assumption.kind, &LdsCoverage::Assumption::kind) == 0;
  };
  return std::ranges::any_of(after.assumptions, is_new) ? ProofChange::kWeakened : ProofChange::kAbsent;
}

}  // namespace

void CheckBothVersions(FunctionIn before, FunctionIn after, const Alignment& alignment, const Options& options,
                       FunctionDiff& diff) {
  const CheckedVersion own(before, options);
  const CheckedVersion other(after, options);
  const FindingMatcher matcher(own, other, alignment);
  diff.cured_findings = ReportOfChanges(before.program, matcher.cured());
  diff.new_findings = ReportOfChanges(after.program, matcher.added());
  diff.still_unchecked = static_cast<size_t>(std::ranges::count(other.findings, Rule::kUnchecked, &Finding::rule) -
                                             std::ranges::count(matcher.added(), Rule::kUnchecked, &Finding::rule));
  diff.proof = ProofChangeOf(own.lds, other.lds);
  diff.assumed_before = AssumedIn(own.lds);
  diff.assumed_after = AssumedIn(other.lds);
}

void CheckAddedFunction(FunctionIn added, const Options& options, FunctionDiff& diff) {
  const CheckedVersion checked(added, options);
  diff.new_findings = ReportOfChanges(added.program, checked.findings);
  diff.proof = ProofChangeOf(checked.lds, checked.lds);
  diff.assumed_after = AssumedIn(checked.lds);
}

}  // namespace wavecnt::inline driver
