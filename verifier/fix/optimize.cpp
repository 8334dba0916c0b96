// Each trial makes a proposal of every function in memory, and runs it. The winners are then written and repaired as
// text. It ends when a whole pass over the proposals keeps none, which is also what a second run would find.
#include "verifier/fix/optimize.h"

#include <algorithm>
#include <map>

#include "kernel/wording.h"
#include "verifier/fix/apply.h"
#include "verifier/fix/placement.h"
#include "verifier/fix/proposals.h"

namespace wavecnt::inline verifier {
namespace {

constexpr size_t kMostParts = 8;
constexpr int kMostPasses = 40;

// No padding changes these faults. Any other prevents tuning, since a looser wait could make it bite.
constexpr Rules kApartFromPadding = {Rule::kUnsetRegister, Rule::kOutOfBounds, Rule::kLaneRange, Rule::kErratum};

bool PreventsTuning(const Finding& finding) {
  return finding.severity >= Severity::kWarning && !finding.is_only_counted && !kApartFromPadding.Has(finding.rule);
}

class Optimizer {
 public:
  Optimizer(Draft& draft, const FixOptions& options, const CostFunction& cost)
      : options_(options), repair_options_(options), cost_(cost), best_(draft) {
    repair_options_.rules = options.rules & kDefaultFixRules;
    remaining_ = Repair(best_, repair_options_);
    const std::vector<uint32_t> functions = FunctionsMatching(best_.program(), options.kernels);
    const MaybeScores scores = Scores(best_.program(), functions, cost_, {});
    for (size_t index = 0; index < functions.size(); ++index) {
      if (!scores[index]) continue;
      functions_.push_back(functions[index]);
      standings_.push_back({*scores[index], *scores[index]});
    }
  }

  Gain Run() && {
    Gain gain;
    if (const auto fault = std::ranges::find_if(remaining_, PreventsTuning); fault != remaining_.end())
      gain.obstacle = fault->rule;
    for (int pass = 0; !gain.obstacle && pass < kMostPasses && Pass(); ++pass) {
    }
    for (const Standing& standing : standings_) {
      for (size_t load = 0; load < kLoads.size(); ++load) {
        gain.before.cycles[load] += standing.first.cycles[load];
        gain.after.cycles[load] += standing.best.cycles[load];
      }
    }
    return gain;
  }

 private:
  using Choice = std::vector<std::vector<Edit>>;  // For each function.
  using MaybeScores = std::vector<std::optional<Score>>;

  static std::vector<Edit> Together(const Choice& choice) {
    std::vector<Edit> all;
    for (const std::vector<Edit>& edits : choice) Append(all, edits);
    return all;
  }

  // The scores of the functions that have edits, with the delays that those edits call for in place.
  MaybeScores Try(const Choice& choice, const std::vector<Standing>& standings) const {
    std::vector<uint32_t> tried;
    std::vector<Standing> to_beat;
    for (size_t index = 0; index < choice.size(); ++index) {
      if (choice[index].empty()) continue;
      tried.push_back(functions_[index]);
      to_beat.push_back(standings[index]);
    }
    MaybeScores scores(choice.size());
    if (tried.empty()) return scores;
    const Edited edited = Apply(PlaceEdits(best_.sites(), Together(choice)));
    std::vector<Edit> delays;
    for (const Finding& finding : Verify(edited.program, tried, repair_options_.rules & Rules{Rule::kMissingDelayAlu}))
      Append(delays, finding.edits);
    const Sites sites = Sites::EachAlone(edited.program);
    const MaybeScores own = delays.empty() ? Scores(edited.program, tried, cost_, to_beat)
                                           : Scores(Apply(PlaceEdits(sites, delays)).program, tried, cost_, to_beat);
    for (size_t index = 0, next = 0; index < choice.size(); ++index) {
      if (!choice[index].empty()) scores[index] = own[next++];
    }
    return scores;
  }

  std::vector<Proposal> Untried(std::span<const Finding* const> findings, size_t parts) const {
    std::vector<Proposal> proposals = Proposals(findings, parts);
    std::erase_if(proposals, [&](const Proposal& own) { return std::ranges::count(disproved_, own.edits) > 0; });
    return proposals;
  }

  // Returns whether another pass may find more.
  bool Pass() {
    const std::vector<Finding> findings = Verify(*best_.analyses(), functions_, options_.rules);
    std::map<uint32_t, std::vector<const Finding*>> by_function;
    std::vector<const Finding*> in_macros;
    for (const Finding& finding : findings) {
      if (!finding.Loosens()) continue;
      if (!TouchesSharedSite(best_.sites(), finding.edits)) {
        if (!BlockerOf(best_.sites(), finding.edits)) by_function[finding.function].push_back(&finding);
      } else if (!BlockerOfWriting(best_.sites(), finding.edits)) {
        in_macros.push_back(&finding);
      }
    }
    if (TuneMacros(in_macros)) return true;
    std::vector<std::vector<Proposal>> proposals;
    proposals.reserve(functions_.size());
    for (const uint32_t function : functions_) proposals.push_back(Untried(by_function[function], kMostParts));
    return TuneFunctions(proposals);
  }

  // A line of a macro may be expanded in any function, so these are tried on the whole text.
  bool TuneMacros(const std::vector<const Finding*>& findings) {
    for (const Proposal& proposal : Untried(findings, 1)) {
      if (!Keep(proposal.edits)) return true;
      disproved_.push_back(proposal.edits);
    }
    return false;
  }

  bool TuneFunctions(const std::vector<std::vector<Proposal>>& proposals) {
    Choice winners(functions_.size());
    std::vector<Standing> standings = standings_;
    std::vector<const Proposal*> latest(functions_.size());
    size_t turns = 0;
    for (const std::vector<Proposal>& own : proposals) turns = std::max(turns, own.size());
    for (size_t turn = 0; turn < turns; ++turn) {
      Choice tried(functions_.size());
      for (size_t index = 0; index < functions_.size(); ++index) {
        if (turn >= proposals[index].size()) continue;
        const Proposal::Series series = proposals[index][turn].series;
        if (latest[index] != nullptr && (series == Proposal::Series::kNone || series != latest[index]->series))
          continue;
        tried[index] = winners[index];
        Append(tried[index], proposals[index][turn].edits);
      }
      const MaybeScores scores = Try(tried, standings);
      for (size_t index = 0; index < functions_.size(); ++index) {
        if (!scores[index] || !standings[index].IsBeatenBy(*scores[index])) continue;
        standings[index].best = *scores[index];
        winners[index] = std::move(tried[index]);
        latest[index] = &proposals[index][turn];
      }
    }
    if (std::ranges::all_of(winners, &std::vector<Edit>::empty)) return false;
    if (const std::optional<MaybeScores> scores = Keep(Together(winners))) Blame(latest, *scores);
    return true;
  }

  // Only the text, written and repaired, has the last word. A function's time includes that of its callees, so the
  // winners must also hold together. Returns their scores if they do not.
  std::optional<MaybeScores> Keep(const std::vector<Edit>& edits) {
    Draft trial = best_;
    if (!trial.Try(PlaceEdits(best_.sites(), edits))) {
      best_ = std::move(trial);  // Its text is the same, and it knows what not to touch.
      return std::nullopt;
    }
    std::vector<Finding> remaining = Repair(trial, repair_options_);
    const bool is_alike = trial.program().functions.size() == best_.program().functions.size() &&
                          remaining.size() <= remaining_.size() && std::ranges::none_of(remaining, PreventsTuning);
    MaybeScores scores =
        is_alike ? Scores(trial.program(), functions_, cost_, standings_) : MaybeScores(functions_.size());
    bool wins = false;
    for (size_t index = 0; index < scores.size(); ++index) {
      if (!scores[index]) return scores;
      wins = wins || standings_[index].IsBeatenBy(*scores[index]);
    }
    if (!wins) return scores;
    best_ = std::move(trial);
    remaining_ = std::move(remaining);
    for (size_t index = 0; index < scores.size(); ++index) standings_[index].best = *scores[index];
    disproved_.clear();
    return std::nullopt;
  }

  void Blame(const std::vector<const Proposal*>& latest, const MaybeScores& scores) {
    const size_t known = disproved_.size();
    for (const bool blames_all : {false, true}) {
      for (size_t index = 0; index < latest.size(); ++index) {
        const bool has_won = scores[index] && standings_[index].IsBeatenBy(*scores[index]);
        if (latest[index] != nullptr && (blames_all || !has_won)) disproved_.push_back(latest[index]->edits);
      }
      if (disproved_.size() > known) return;
    }
  }

  const FixOptions& options_;
  FixOptions repair_options_;
  const CostFunction& cost_;
  Draft& best_;
  std::vector<Finding> remaining_;
  std::vector<uint32_t> functions_;
  std::vector<Standing> standings_;
  std::vector<std::vector<Edit>> disproved_;  // Proposals that have not won as text.
};

}  // namespace

Gain Optimize(Draft& draft, const FixOptions& options, const CostFunction& cost) {
  return Optimizer(draft, options, cost).Run();
}

}  // namespace wavecnt::inline verifier
