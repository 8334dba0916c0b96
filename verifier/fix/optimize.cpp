// Each trial edits the text, repairs what that disturbs, and runs it. One trial takes a proposal from every function,
// since reading the text costs more than running it. It ends when a whole pass over the proposals keeps none, which
// is also what a second run would find.
#include "verifier/fix/optimize.h"

#include <algorithm>
#include <numeric>

#include "kernel/wording.h"
#include "verifier/fix/delay_plan.h"
#include "verifier/fix/offsets.h"
#include "verifier/fix/placement.h"

namespace wavecnt {
namespace {

constexpr size_t kMostLoopProposals = 8;
constexpr int kMostPasses = 40;

using Proposal = std::vector<Edit>;

// One for each loop, and one for all the findings of each other rule.
std::vector<Proposal> Proposals(const Program& program, const Sites& sites, const std::vector<Finding>& findings,
                                uint32_t function) {
  std::vector<Proposal> proposals;
  std::map<Rule, Proposal> by_rule;
  for (const Finding& finding : findings) {
    if (finding.function != function || finding.edits.empty() || !CanEdit(program, sites, finding.edits)) continue;
    if (finding.rule != Rule::kLoopWait) {
      std::ranges::copy(finding.edits, std::back_inserter(by_rule[finding.rule]));
    } else if (proposals.size() < kMostLoopProposals) {
      proposals.push_back(finding.edits);
    }
  }
  for (auto& [rule, proposal] : by_rule) proposals.push_back(std::move(proposal));
  return proposals;
}

// Between two that run equally fast, the one with less padding is better.
int64_t Padding(const Program& program, const Function& function) {
  int64_t padding = 0;
  for (const Block& block : function.blocks) {
    for (uint32_t at = block.begin; at < block.end; ++at) {
      const Operation& op = program.op(at);
      const Delay delay = op.Is(Special::kDelay) ? DecodeDelay(op.immediate) : Delay();
      padding += (op.IsPadding() ? 1 : 0) + (delay.first.empty() ? 0 : 1) + (delay.second.empty() ? 0 : 1);
      for ([[maybe_unused]] const Counter counter : op.waits.counters()) ++padding;
    }
  }
  return padding;
}

class Optimizer {
 public:
  Optimizer(Program program, const FixOptions& options, const CostFunction& cost)
      : options_(options), repair_options_(options), cost_(cost) {
    repair_options_.rules = options.rules & kDefaultFixRules;
    best_ = FixWaits(std::move(program), repair_options_);
    const std::vector<uint32_t> functions = FunctionsMatching(best_.program, options.kernels);
    const std::vector<int64_t> cycles = cost(best_.program, functions);
    for (size_t index = 0; index < functions.size(); ++index) {
      if (cycles[index] == 0) continue;
      functions_.push_back(functions[index]);
      cycles_.push_back(cycles[index]);
    }
  }

  Optimized Run() && {
    const int64_t before = Total();
    const bool is_sound =
        std::ranges::none_of(best_.remaining, [](const Finding& f) { return f.severity >= Severity::kWarning; });
    for (int pass = 0; is_sound && pass < kMostPasses && Pass(); ++pass) {
    }
    return {std::move(best_), before, Total()};
  }

 private:
  struct Trial {
    Fixed fixed;
    std::vector<int64_t> cycles;
  };

  int64_t Total() const { return std::accumulate(cycles_.begin(), cycles_.end(), int64_t{0}); }

  // Returns whether it kept anything, after which the other proposals are out of date.
  bool Pass() {
    const Program& program = best_.program;
    const Sites sites(program);
    const std::vector<Finding> findings = Verify(program, functions_, options_.rules);
    std::vector<std::vector<Proposal>> proposals;
    proposals.reserve(functions_.size());
    for (const uint32_t function : functions_) proposals.push_back(Proposals(program, sites, findings, function));
    std::vector<Proposal> winners(functions_.size());
    for (size_t turn = 0;; ++turn) {
      std::vector<Proposal> tried(functions_.size());
      for (size_t index = 0; index < functions_.size(); ++index) {
        if (winners[index].empty() && turn < proposals[index].size()) tried[index] = proposals[index][turn];
      }
      if (std::ranges::all_of(tried, &Proposal::empty)) break;
      const std::optional<Trial> trial = Try(sites, tried);
      for (size_t index = 0; trial && index < functions_.size(); ++index) {
        if (!tried[index].empty() && Score(*trial, index) < Score(index)) winners[index] = tried[index];
      }
    }
    return Keep(sites, winners);
  }

  // A function's time includes that of its callees, so the winners must also hold together.
  bool Keep(const Sites& sites, const std::vector<Proposal>& winners) {
    std::optional<Trial> trial = std::ranges::all_of(winners, &Proposal::empty) ? std::nullopt : Try(sites, winners);
    bool improves = false;
    for (size_t index = 0; trial && index < functions_.size(); ++index) {
      if (Score(*trial, index) > Score(index)) return false;
      improves = improves || Score(*trial, index) < Score(index);
    }
    if (!improves) return false;
    trial->fixed.edits.Add(best_.edits);
    best_ = std::move(trial->fixed);
    cycles_ = std::move(trial->cycles);
    return true;
  }

  std::pair<int64_t, int64_t> Score(size_t index) const {
    return {cycles_[index], Padding(best_.program, best_.program.functions[functions_[index]])};
  }
  std::pair<int64_t, int64_t> Score(const Trial& trial, size_t index) const {
    return {trial.cycles[index], Padding(trial.fixed.program, trial.fixed.program.functions[functions_[index]])};
  }

  std::optional<Trial> Try(const Sites& sites, const std::vector<Proposal>& proposals) const {
    Proposal all;
    for (const Proposal& proposal : proposals) all.insert(all.end(), proposal.begin(), proposal.end());
    Patch patch = PatchFor(best_.program, all);
    PlanDelays(best_.program, sites, {}, patch);
    Patched patched = PatchAndRead(best_.program, sites, patch, options_.read);
    if (!patched.program || patched.program->functions.size() != best_.program.functions.size()) return std::nullopt;
    Fixed fixed = FixWaits(std::move(*patched.program), repair_options_);
    if (fixed.remaining.size() > best_.remaining.size()) return std::nullopt;
    fixed.edits.Add(CountEdits(patch));
    std::vector<int64_t> cycles = cost_(fixed.program, functions_);
    std::ranges::replace(cycles, 0, INT64_MAX);  // It no longer ends in time to be measured.
    return Trial{std::move(fixed), std::move(cycles)};
  }

  const FixOptions& options_;
  FixOptions repair_options_;
  const CostFunction& cost_;
  Fixed best_;
  std::vector<uint32_t> functions_;
  std::vector<int64_t> cycles_;
};

}  // namespace

Optimized Optimize(Program program, const FixOptions& options, const CostFunction& cost) {
  return Optimizer(std::move(program), options, cost).Run();
}

}  // namespace wavecnt
