#include "verifier/verify.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "analysis/call_trees.h"
#include "verifier/check_rows.h"
#include "verifier/perf/advice.h"
#include "verifier/perf/shared_code.h"

namespace wavecnt::inline verifier {
namespace {

void Grade(const Selection& selection, Finding& finding) {
  // For a repair, a finding in doubt counts as an error, so that it gets its padding. One that has no edit, such as a
  // race that rests on a guess, stays a warning.
  const bool is_left_in_doubt =
      selection.grading == Grading::kToRepair && finding.edits.empty() && finding.hazard.empty();
  if (finding.evidence == Evidence::kEstablished) return;
  if (selection.Promotes(finding.evidence, finding.hazard) && !is_left_in_doubt) return;
  finding.severity = Severity::kWarning;
  finding.is_only_counted = finding.evidence == Evidence::kDisputed;
}

// A label that nothing reaches may be entered from outside, unless its author has said otherwise.
bool IsEveryPathKnown(const Program& program, const Function& function) {
  return function.gaps.empty() && std::ranges::all_of(function.unreached_labels, [&](const Gap& label) {
           return program.annotation(label.instruction).ignored.rules.Has(Rule::kUnchecked);
         });
}

void AddMasked(const CheckRow& row, Check check, FunctionAnalyses& analyses, Masked masked, Findings& findings) {
  const auto key = [&](const Finding& f) {
    return std::tuple(f.instruction, f.rule, f.evidence, masked >= Masked::kAll ? f.producer : 0);
  };
  std::set<std::tuple<uint32_t, Rule, Evidence, uint32_t>> listed;
  for (const Finding& finding : findings) listed.insert(key(finding));
  check.will_be_cured = [](const Finding& /*finding*/) { return false; };
  check.lists_every_producer = masked >= Masked::kAll;
  check.lists_every_use = masked == Masked::kEveryUse;
  Findings uncured;
  row.run(check, analyses, uncured);
  for (Finding& finding : uncured) {
    finding.is_masked = true;
    if (finding.rule != Rule::kUnchecked && listed.insert(key(finding)).second) findings.push_back(std::move(finding));
  }
}

Findings RunRow(const CheckRow& row, FunctionAnalyses& analyses, const Selection& rules, Masked masked) {
  const Program& program = analyses.whole().program();
  const Function& whole = analyses.function();
  if (!rules.HasAny(row.rules) || (row.needs.Has(CheckNeed::kEveryPathKnown) && !IsEveryPathKnown(program, whole)))
    return {};
  const auto check_of = [&](const Function& paths) {
    return Check{.program = program,
                 .function = paths,
                 .rules = rules,
                 .is_lds_settled = row.needs.Has(CheckNeed::kRaceVerdict) && analyses.Races(rules).is_settled,
                 .openings = row.needs.Has(CheckNeed::kOpenings) ? &analyses.HazardOpenings() : nullptr};
  };
  Findings findings;
  Check on_every_path = check_of(whole);
  bool has_stopped_early = false;
  if (row.needs.Has(CheckNeed::kRunnablePaths))
    on_every_path.will_be_repeated = [&] { return has_stopped_early = &analyses.RunnablePaths() != &whole; };
  row.run(on_every_path, analyses, findings);
  // What is clean on every path is clean on those that can run, so most functions never pay for telling them apart.
  if ((findings.empty() && !has_stopped_early) || !row.needs.Has(CheckNeed::kRunnablePaths)) return findings;
  const Function& runnable = analyses.RunnablePaths();
  if (&runnable != &whole) {
    findings.clear();
    row.run(check_of(runnable), analyses, findings);
  }
  if (masked != Masked::kNone && !findings.empty()) AddMasked(row, check_of(runnable), analyses, masked, findings);
  return findings;
}

bool TakesPlaceOf(const Finding& shown, const Finding& guess) {
  if (shown.severity < guess.severity || (shown.is_masked && !guess.is_masked)) return false;
  if (shown.producer == guess.producer) return true;
  const auto wait_of = [&](const Finding& finding) {
    const bool has_one = !finding.edits.empty() && finding.edits.front().instruction == guess.instruction;
    return has_one ? finding.edits.front().As<AddWait>() : nullptr;
  };
  return wait_of(shown) != nullptr && wait_of(guess) != nullptr && wait_of(shown)->waits.Covers(wait_of(guess)->waits);
}

// The findings of one function, less the guesses that give way.
class FunctionFindings {
 public:
  void Add(const CheckRow& row, Finding finding) {
    const auto [first, end] = rivals_.equal_range({finding.rule, finding.instruction});
    if (std::any_of(first, end, [&](const auto& rival) { return TakesPlaceOf(all_[rival.second], finding); })) return;
    for (const Rule rule : row.supersedes) {
      rivals_.insert({{rule, finding.instruction}, all_.size()});
      for (const Edit& edit : finding.edits) rivals_.insert({{rule, edit.instruction}, all_.size()});
    }
    all_.push_back(std::move(finding));
  }
  Findings Take() && { return std::move(all_); }

 private:
  Findings all_;
  // By the rule that one supersedes, and where it or its cure stands.
  std::multimap<std::pair<Rule, uint32_t>, size_t> rivals_;
};

Findings CheckFunction(ProgramAnalyses& analyses, uint32_t function, const Selection& rules, Masked masked) {
  FunctionAnalyses& own = analyses.Of(function);
  FunctionFindings findings;
  for (const CheckRow& row : CheckRows()) {
    for (Finding& finding : RunRow(row, own, rules, masked)) {
      if (finding.is_masked && masked == Masked::kNone) continue;
      finding.function = function;
      Grade(rules, finding);
      findings.Add(row, std::move(finding));
    }
  }
  own.Trim();
  return std::move(findings).Take();
}

// A function that one of these kernels calls has been searched as a part of that kernel.
LdsCoverage CoverageOf(ProgramAnalyses& analyses, const std::vector<uint32_t>& functions, const Selection& rules) {
  const auto own = [&](uint32_t function) -> const LdsCoverage& { return analyses.Of(function).Races(rules).coverage; };
  const auto is_kernel = [&](uint32_t function) { return !analyses.program().functions[function].callable; };
  std::set<uint32_t> called;
  if (!std::ranges::all_of(functions,
                           [&](uint32_t function) { return is_kernel(function) || own(function).is_complete(); })) {
    std::vector<uint32_t> kernels;
    std::ranges::copy_if(functions, std::back_inserter(kernels), is_kernel);
    for (const std::vector<uint32_t>& tree : CallTrees(analyses.program(), kernels))
      called.insert(tree.begin() + 1, tree.end());
  }
  LdsCoverage coverage;
  for (const uint32_t function : functions) {
    if (is_kernel(function) || !called.contains(function)) coverage += own(function);
  }
  // A kernel that preloads arguments is searched from each of its two entries.
  std::set<std::pair<std::string, std::string>> listed;
  std::erase_if(coverage.assumptions, [&](const LdsCoverage::Assumption& assumption) {
    return !listed.emplace(assumption.function, assumption.kind).second;
  });
  return coverage;
}

// A wait has a finding for each counter that can be tuned.
auto IdentityOf(const Finding& f) {
  const bool is_told_by_producer = f.is_masked || f.rule == Rule::kLdsRace;
  return std::tuple(f.instruction, f.rule, f.hazard, TunedCounter(f), f.is_masked,
                    is_told_by_producer ? f.producer : 0);
}

// In address order. Where the paths to one fault differ in their evidence, the surest stands for it.
Findings Distinct(Findings findings) {
  // A finding is too large to be moved about by a sort.
  std::vector<std::tuple<decltype(IdentityOf(findings.front())), Evidence, size_t>> order;
  order.reserve(findings.size());
  for (const Finding& finding : findings) order.emplace_back(IdentityOf(finding), finding.evidence, order.size());
  std::ranges::sort(order);
  Findings distinct;
  distinct.reserve(findings.size());
  for (const auto& [identity, evidence, index] : order) {
    Finding& finding = findings[index];
    if (distinct.empty() || IdentityOf(distinct.back()) != identity) {
      distinct.push_back(std::move(finding));
    } else if (!finding.Loosens() && finding.is_only_counted == distinct.back().is_only_counted) {
      // The same fault, reached through another caller, may need more. Two ways to loosen a wait do not add up.
      for (const Edit& edit : finding.edits) {
        if (std::ranges::count(distinct.back().edits, edit) == 0) distinct.back().edits.push_back(edit);
      }
      distinct.back().severity = std::max(distinct.back().severity, finding.severity);
    }
  }
  return distinct;
}

}  // namespace

std::vector<Finding> Verify(const Program& program, const std::vector<uint32_t>& functions, const Selection& rules) {
  ProgramAnalyses analyses(program);
  return Verify(analyses, functions, rules);
}

std::vector<Finding> Verify(const Program& program, const std::vector<uint32_t>& functions, const Selection& rules,
                            Workers& workers, Masked masked, LdsCoverage* coverage) {
  ProgramAnalyses analyses(program);
  return Verify(analyses, functions, rules, workers, masked, coverage);
}

std::vector<Finding> Verify(ProgramAnalyses& analyses, const std::vector<uint32_t>& functions, const Selection& rules) {
  Workers alone(1);
  return Verify(analyses, functions, rules, alone);
}

std::vector<Finding> Verify(ProgramAnalyses& analyses, const std::vector<uint32_t>& functions, const Selection& rules,
                            Workers& workers, Masked masked, LdsCoverage* coverage) {
  std::vector<Findings> found(functions.size());
  workers.ForEach(functions.size(),
                  [&](size_t index) { found[index] = CheckFunction(analyses, functions[index], rules, masked); });
  if (coverage != nullptr) *coverage += CoverageOf(analyses, functions, rules);
  Findings findings;
  for (Findings& some : found) std::ranges::move(some, std::back_inserter(findings));
  findings = Distinct(std::move(findings));
  if (std::ranges::none_of(findings, &Finding::Loosens)) return findings;
  return Distinct(SuitedToEveryUse(analyses.program(), rules, std::move(findings)));
}

}  // namespace wavecnt::inline verifier
