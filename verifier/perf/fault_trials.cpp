#include "verifier/perf/fault_trials.h"

#include <algorithm>
#include <optional>
#include <span>
#include <tuple>

#include "verifier/counters/counter_check.h"
#include "verifier/fix/apply.h"
#include "verifier/fix/placement.h"

namespace wavecnt::inline verifier {
namespace {

// For one function. Past it, the findings that have not been cleared are taken back.
constexpr int kMostFaultTrials = 48;

class FaultTrials {
 public:
  FaultTrials(const Check& check, const HazardTable& table)
      : check_(check), table_(table), sites_(Sites::EachAlone(check.program)) {}

  // Nearly always all are harmless, so they are tried together, and by halves only if that fails.
  void Admit(std::span<Finding> findings, Findings& admitted) {
    if (findings.empty() || trials_ == kMostFaultTrials) return;
    ++trials_;
    const size_t known = edits_.size();
    for (const Finding& finding : findings) edits_.insert(edits_.end(), finding.edits.begin(), finding.edits.end());
    if (!BringsFault()) {
      std::ranges::move(findings, std::back_inserter(admitted));
      return;
    }
    edits_.resize(known);
    if (findings.size() == 1) return;
    Admit(findings.first(findings.size() / 2), admitted);
    Admit(findings.subspan(findings.size() / 2), admitted);
  }

 private:
  using Fault = std::tuple<uint32_t, Rule, std::string_view>;

  Findings FaultsOf(const Program& program, const Function& function) const {
    const Check check = {.program = program,
                         .function = function,
                         .rules = kAllRules - Rules{Rule::kUnchecked},
                         .will_be_cured = [](const Finding& /*fault*/) { return false; },
                         .is_lds_settled = check_.is_lds_settled,
                         .heeds_ignores = false};
    Findings faults;
    CheckCounters(check, faults);
    CheckHazards(check, table_, faults);
    CheckErrata(check, faults);
    return faults;
  }

  bool BringsFault() {
    const Edited edited = Apply(PlaceEdits(sites_, edits_), check_.function);
    const Findings faults = FaultsOf(edited.program, edited.program.functions.front());
    if (faults.empty()) return false;
    if (!before_) {
      before_.emplace();
      for (const Finding& fault : FaultsOf(check_.program, check_.function))
        before_->emplace(fault.instruction, fault.rule, fault.hazard);
    }
    const std::set<Fault>& before = *before_;
    return std::ranges::any_of(faults, [&](const Finding& fault) {
      return !before.contains({edited.origin[fault.instruction], fault.rule, fault.hazard});
    });
  }

  const Check& check_;
  const HazardTable& table_;
  Sites sites_;
  std::vector<Edit> edits_;  // Of those that have been admitted.
  std::optional<std::set<Fault>> before_;
  int trials_ = 0;
};

}  // namespace

std::set<uint32_t> InstructionsInDoubt(const Check& check) {
  using enum Rule;
  constexpr Rules kRegisterRules = {kMissingWait, kMissingWaitAlu};
  constexpr Rules kOrderRules = {kWritebackWait, kInvalidateWait, kLdsDmaWait, kBarrierWait, kReleaseWait, kLdsRace};
  Findings faults;
  CheckCounters({.program = check.program, .function = check.function, .rules = kRegisterRules, .heeds_ignores = false},
                faults);
  std::set<uint32_t> in_doubt;
  for (const Finding& fault : faults) {
    if (fault.evidence == Evidence::kEstablished) in_doubt.insert(fault.instruction);
  }
  for (const Block& block : check.function.blocks) {
    for (uint32_t at = block.begin; at < block.end; ++at) {
      if (check.program.annotation(at).ignored.rules.HasAny(kRegisterRules | kOrderRules)) in_doubt.insert(at);
    }
  }
  return in_doubt;
}

// A flush before a loop could hide a fault that the others bring without it, so those are tried apart.
void DropWhatBringsFaults(const Check& check, const HazardTable& table, Findings& findings) {
  Findings flushing;
  Findings others;
  for (Finding& finding : findings) (finding.rule == Rule::kLoopWait ? flushing : others).push_back(std::move(finding));
  findings.clear();
  FaultTrials(check, table).Admit(others, findings);
  FaultTrials(check, table).Admit(flushing, findings);
}

}  // namespace wavecnt::inline verifier
