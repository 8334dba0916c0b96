// Each trial makes a proposal of every function in memory, and runs it. The winners are then written and repaired as
// text. It ends when a whole pass over the proposals keeps none, which is also what a second run would find.
#include "verifier/fix/optimize.h"

#include <algorithm>
#include <map>
#include <numeric>
#include "kernel/wording.h"
#include "verifier/fix/apply.h"
#include "verifier/fix/placement.h"

namespace wavecnt {
namespace {

constexpr size_t kMostLoopProposals = 8;
constexpr int kMostPasses = 40;

struct Proposal {
  std::vector<Edit> edits;
  bool is_for_loops = false;  // Those of one function touch different loops, and so can be made together.
};

void Append(std::vector<Edit>& edits, const std::vector<Edit>& more) {
  edits.insert(edits.end(), more.begin(), more.end());
}

// One for each loop, or each run of loops if there are many; then one for all the findings of each other rule.
std::vector<Proposal> Proposals(const std::vector<const Finding*>& findings) {
  std::map<Rule, Proposal> by_rule;
  std::vector<const Finding*> apart;
  uint32_t free_from = 0;
  for (const Finding* finding : findings) {
    if (finding->rule != Rule::kLoopWait) {
      Append(by_rule[finding->rule].edits, finding->edits);
      continue;
    }
    const auto [first, last] = std::ranges::minmax(finding->edits, {}, &Edit::instruction);
    if (first.instruction < free_from) continue;
    free_from = last.instruction + 1;
    apart.push_back(finding);
  }
  std::vector<Proposal> proposals(std::min(apart.size(), kMostLoopProposals), {{}, true});
  for (size_t index = 0; index < apart.size(); ++index)
    Append(proposals[index * proposals.size() / apart.size()].edits, apart[index]->edits);
  for (const Finding* finding : findings) {
    const bool is_left_out = finding->rule == Rule::kLoopWait && !std::ranges::binary_search(apart, finding);
    if (is_left_out && proposals.size() < 2 * kMostLoopProposals) proposals.push_back({finding->edits});
  }
  for (auto& [rule, proposal] : by_rule) proposals.push_back(std::move(proposal));
  return proposals;
}

int64_t Padding(const Program& program, const Function& function) {
  int64_t padding = 0;
  for (const Block& block : function.blocks) {
    for (uint32_t at = block.begin; at < block.end; ++at) {
      const Operation& op = program.op(at);
      const Delay delay = op.Is(Special::kDelay) ? DecodeDelay(op.immediate) : Delay();
      padding += (op.IsPadding() && !program.instructions[at].is_fill ? 1 : 0) + (delay.first.empty() ? 0 : 1) +
                 (delay.second.empty() ? 0 : 1);
      for ([[maybe_unused]] const Counter counter : op.waits.counters()) ++padding;
    }
  }
  return padding;
}

// Less is better: first in cycles, then in padding. A run that cannot be timed is worse than any other.
struct Score {
  int64_t cycles = INT64_MAX;
  int64_t padding = 0;
  auto operator<=>(const Score&) const = default;
};

class Optimizer {
 public:
  Optimizer(const Program& input, const FixOptions& options, const CostFunction& cost)
      : options_(options),
        repair_options_(options),
        cost_(cost),
        constraints_(input),
        best_(input, constraints_, options.read) {
    repair_options_.rules = options.rules & kDefaultFixRules;
    remaining_ = Repair(best_, repair_options_);
    const std::vector<uint32_t> functions = FunctionsMatching(best_.program(), options.kernels);
    const std::vector<Score> scores = Scores(best_.program(), functions);
    for (size_t index = 0; index < functions.size(); ++index) {
      if (scores[index].cycles == Score().cycles) continue;
      functions_.push_back(functions[index]);
      scores_.push_back(scores[index]);
    }
  }

  Optimized Run() && {
    const int64_t before = Total();
    const bool is_sound =
        std::ranges::none_of(remaining_, [](const Finding& f) { return f.severity >= Severity::kWarning; });
    for (int pass = 0; is_sound && pass < kMostPasses && Pass(); ++pass) {
    }
    return {Finish(best_, std::move(remaining_)), before, Total()};
  }

 private:
  using Choice = std::vector<std::vector<Edit>>;  // For each function.

  int64_t Total() const {
    return std::accumulate(scores_.begin(), scores_.end(), int64_t{0},
                           [](int64_t sum, Score score) { return sum + score.cycles; });
  }

  std::vector<Score> Scores(const Program& program, const std::vector<uint32_t>& functions) const {
    const Cycles cycles = cost_(program, functions);
    std::vector<Score> scores(functions.size());
    for (size_t index = 0; index < functions.size(); ++index) {
      if (cycles[index]) scores[index] = {*cycles[index], Padding(program, program.functions[functions[index]])};
    }
    return scores;
  }

  Patch PatchOf(const Choice& choice) const {
    std::vector<Edit> all;
    for (const std::vector<Edit>& edits : choice) Append(all, edits);
    return PlaceEdits(best_.sites(), all);
  }

  // The scores of the functions that have edits, with the delays that those edits call for in place.
  std::vector<Score> Try(const Choice& choice) const {
    std::vector<uint32_t> tried;
    for (size_t index = 0; index < choice.size(); ++index) {
      if (!choice[index].empty()) tried.push_back(functions_[index]);
    }
    const Edited edited = Apply(PatchOf(choice));
    std::vector<Edit> delays;
    for (const Finding& finding : Verify(edited.program, tried, repair_options_.rules & Rules{Rule::kMissingDelayAlu}))
      Append(delays, finding.edits);
    const Sites sites = Sites::EachAlone(edited.program);
    const std::vector<Score> own =
        delays.empty() ? Scores(edited.program, tried) : Scores(Apply(PlaceEdits(sites, delays)).program, tried);
    std::vector<Score> scores(choice.size());
    for (size_t index = 0, next = 0; index < choice.size(); ++index) {
      if (!choice[index].empty()) scores[index] = own[next++];
    }
    return scores;
  }

  std::vector<std::vector<Proposal>> AllProposals() const {
    const std::vector<Finding> findings = Verify(best_.program(), functions_, options_.rules);
    std::map<uint32_t, std::vector<const Finding*>> by_function;
    for (const Finding& finding : findings) {
      if (finding.Loosens() && !BlockerOf(best_.sites(), finding.edits))
        by_function[finding.function].push_back(&finding);
    }
    std::vector<std::vector<Proposal>> proposals;
    proposals.reserve(functions_.size());
    for (const uint32_t function : functions_) {
      std::vector<Proposal>& own = proposals.emplace_back(Proposals(by_function[function]));
      std::erase_if(own, [&](const Proposal& proposal) { return std::ranges::count(disproved_, proposal.edits) > 0; });
    }
    return proposals;
  }

  // Returns whether another pass may find more.
  bool Pass() {
    const std::vector<std::vector<Proposal>> proposals = AllProposals();
    Choice winners(functions_.size());
    std::vector<Score> to_beat = scores_;
    std::vector<std::vector<const Proposal*>> parts(functions_.size());
    for (size_t turn = 0;; ++turn) {
      Choice tried(functions_.size());
      for (size_t index = 0; index < functions_.size(); ++index) {
        if (turn >= proposals[index].size() || (!winners[index].empty() && !proposals[index][turn].is_for_loops))
          continue;
        tried[index] = winners[index];
        Append(tried[index], proposals[index][turn].edits);
      }
      if (std::ranges::all_of(tried, &std::vector<Edit>::empty)) break;
      const std::vector<Score> scores = Try(tried);
      for (size_t index = 0; index < functions_.size(); ++index) {
        if (scores[index] >= to_beat[index]) continue;
        to_beat[index] = scores[index];
        winners[index] = std::move(tried[index]);
        parts[index].push_back(&proposals[index][turn]);
      }
    }
    if (std::ranges::all_of(winners, &std::vector<Edit>::empty)) return false;
    Keep(winners, parts);
    return true;
  }

  // Only the text, written and repaired, has the last word. A function's time includes that of its callees, so the
  // winners must also hold together.
  void Keep(const Choice& winners, const std::vector<std::vector<const Proposal*>>& parts) {
    Draft trial = best_;
    const Patch patch = PatchOf(winners);
    if (!trial.Try(patch)) {
      best_ = std::move(trial);  // Its text is the same, and it knows what not to touch.
      return;
    }
    std::vector<Finding> remaining = Repair(trial, repair_options_);
    const bool is_alike =
        trial.program().functions.size() == best_.program().functions.size() && remaining.size() <= remaining_.size();
    const std::vector<Score> scores =
        is_alike ? Scores(trial.program(), functions_) : std::vector<Score>(functions_.size());
    if (scores != scores_ && std::ranges::equal(scores, scores_, std::less_equal<>())) {
      best_ = std::move(trial);
      remaining_ = std::move(remaining);
      scores_ = scores;
      disproved_.clear();
      return;
    }
    const size_t known = disproved_.size();
    for (const bool blames_all : {false, true}) {
      for (size_t index = 0; index < parts.size(); ++index) {
        if (!parts[index].empty() && (blames_all || scores[index] >= scores_[index]))
          disproved_.push_back(parts[index].back()->edits);
      }
      if (disproved_.size() > known) return;
    }
  }

  const FixOptions& options_;
  FixOptions repair_options_;
  const CostFunction& cost_;
  Constraints constraints_;
  Draft best_;
  std::vector<Finding> remaining_;
  std::vector<uint32_t> functions_;
  std::vector<Score> scores_;
  std::vector<std::vector<Edit>> disproved_;  // Proposals that won in memory, and not as text.
};

}  // namespace

Optimized Optimize(const Program& input, const FixOptions& options, const CostFunction& cost) {
  return Optimizer(input, options, cost).Run();
}

}  // namespace wavecnt
