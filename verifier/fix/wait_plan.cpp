// Curing each finding in turn gives waits that suffice. In a loop, a later cure can make an earlier one too strict, so
// the plan is then checked as a whole. A wait that is exactly what its own instruction needs cannot be loosened,
// because loosening only adds to what is in flight there. Each of the others is loosened for as long as nothing breaks.
#include "verifier/fix/wait_plan.h"

#include <algorithm>
#include <map>
#include <set>

#include "analysis/call_trees.h"
#include "models/hazards.h"
#include "verifier/counters/counter_check.h"
#include "verifier/fix/apply.h"
#include "verifier/fix/placement.h"
#include "verifier/races/race_check.h"
#include "verifier/verify.h"

namespace wavecnt::inline verifier {
namespace {

constexpr int kMostPlanningRounds = 8;
constexpr int kMostTrials = 400;  // Past these, a wait may stay stricter than it must be.

// A threshold that may be looser than it is.
struct Slack {
  uint32_t site = 0;
  Counter counter = Counter::kLoad;
  int loosest = 0;  // What its own instruction needs. That is tried first, and then one step at a time.
  bool has_tried_loosest = false;
  int proven = 0;
  enum class State : uint8_t { kWaiting, kOnTrial, kSettled } state = State::kWaiting;
};

class WaitPlanner {
 public:
  WaitPlanner(const Sites& sites, ProgramAnalyses& analyses, const Selection& rules)
      : program_(sites.program()),
        sites_(sites),
        rules_(rules - Rules{Rule::kUnchecked}),
        patch_{&sites},
        analyses_(analyses) {}

  std::vector<Edit> Run(const std::vector<uint32_t>& functions) {
    for (const uint32_t function : functions) Cure(function);
    if (plan_.empty()) return {};
    AddHazardCures(functions);
    Loosen();
    std::vector<Edit> edits;
    for (const auto& [site, planned] : plan_) {
      if (!planned.waits.empty()) edits.push_back({planned.instruction, AddWait{planned.waits}, planned.earliest});
    }
    return edits;
  }

 private:
  struct Planned {
    uint32_t instruction = 0;
    uint32_t earliest = 0;
    Waits waits = {};
    Counters firm = {};
    Waits needed = {};
  };

  // The waits that registers need may cure races too, and the guesses come last, since they ask for most.
  void Cure(uint32_t function) {
    const Function& whole = program_.functions[function];
    const RaceVerdict& races = analyses_.Of(function).Races(rules_);
    const bool has_races = std::ranges::any_of(races.findings, [](const Finding& race) { return !race.edits.empty(); });
    Findings findings;
    CheckCounters({.program = program_, .function = whole, .rules = rules_, .is_lds_settled = races.is_settled},
                  findings);
    if (findings.empty() && !has_races) return;
    faulty_[function] = analyses_.Of(function).RunnablePaths();
    const auto add_cures = [&] {
      for (int round = 0; round < kMostPlanningRounds && AddCures(function); ++round) {
      }
    };
    if (has_races || races.is_settled) {
      settled_.insert(function);
      add_cures();
      for (int round = 1;
           has_races && round <= 2 * kMostPlanningRounds && AddRaceCures(function, round > kMostPlanningRounds);
           ++round) {
      }
    }
    if (races.is_settled) return;
    settled_.erase(function);
    add_cures();
  }

  // One at a time, since a wait before one barrier may do for the next as well.
  bool AddRaceCures(uint32_t function, bool adds_all) {
    const Function& kernel = program_.functions[function];
    const Edited edited = Apply(patch_, WithCallees(program_, kernel).value_or(kernel));
    Findings races =
        CheckRaces({edited.program, edited.program.functions.front(), rules_ & Rules{Rule::kLdsRace}}).findings;
    for (Finding& race : races) Renumber(race, edited.origin);
    std::erase_if(races, [&](const Finding& race) { return race.edits.empty() || BlockerOf(sites_, race.edits); });
    std::ranges::sort(races, {}, [](const Finding& race) { return race.edits.front().instruction; });
    for (size_t index = 0; index < races.size() && (adds_all || index == 0); ++index)
      Add(Anchored(sites_, races[index].edits.front()));
    return !races.empty();
  }

  // The findings that an edit can cure, with the plan in place.
  Findings Analyse(uint32_t function) {
    const Edited edited = Apply(patch_, faulty_.at(function));
    const Program& program = edited.program;
    Probes probes;
    for (uint32_t at = 0; at < program.instructions.size(); ++at) {
      if (!edited.is_added[at] || (at > 0 && edited.is_added[at - 1])) continue;
      uint32_t consumer = at;
      while (program.op(consumer).IsPadding() && program.FallThrough(consumer) != kNowhere &&
             !program.instructions[consumer + 1].is_target)
        ++consumer;
      probes[at] = {consumer};
    }
    const auto can_be_written = [&](Finding finding) {
      Renumber(finding, edited.origin);
      return !BlockerOf(sites_, finding.edits);
    };
    Findings findings;
    CheckCountersForPlan({.program = program,
                          .function = program.functions.front(),
                          .rules = rules_,
                          .will_be_cured = can_be_written,
                          .is_lds_settled = settled_.contains(function)},
                         probes, findings);
    for (const auto& [at, probe] : probes) plan_.at(sites_.Of(edited.origin[at])).needed.Require(probe.needed);
    for (Finding& finding : findings) Renumber(finding, edited.origin);
    std::erase_if(findings, [&](const Finding& finding) { return BlockerOf(sites_, finding.edits).has_value(); });
    return findings;
  }

  void Set(uint32_t site, Counter counter, int limit) {
    Waits& waits = plan_.at(site).waits;
    waits.Set(counter, limit);
    patch_.changes[site].before = SpellWaits(program_.target.family(), waits);
  }

  void Add(const Edit& edit) {
    const AddWait& wait = *edit.As<AddWait>();
    const uint32_t site = sites_.Of(edit.instruction);
    Planned& planned = plan_.try_emplace(site, Planned{edit.instruction}).first->second;
    if (planned.instruction == edit.instruction) planned.earliest = std::max(planned.earliest, edit.earliest);
    if (wait.is_firm) planned.firm |= wait.waits.counters();
    for (const Counter counter : wait.waits.counters()) {
      if (wait.waits[counter] < planned.waits[counter]) Set(site, counter, wait.waits[counter]);
    }
  }

  bool AddCures(uint32_t function) {
    const Findings findings = Analyse(function);
    for (const Finding& finding : findings) Add(Anchored(sites_, finding.edits.front()));
    return !findings.empty();
  }

  // A counter wait that cures a hazard retires operations too, so the others are loosened with it in place.
  void AddHazardCures(const std::vector<uint32_t>& functions) {
    const auto is_cured_by_counter = [](const Hazard* row) {
      return row->wait != nullptr && row->info.rule == Rule::kMissingNop;
    };
    if (std::ranges::none_of(HazardsOf(program_.target), is_cured_by_counter)) return;
    for (const Finding& hazard : Verify(analyses_, functions, rules_ & Rules{Rule::kMissingNop})) {
      const AddWait* cure = hazard.edits.front().As<AddWait>();
      if (cure == nullptr || cure->waits[Counter::kDs] != 0 || BlockerOf(sites_, hazard.edits) ||
          !program_.RunsStraight(hazard.producer, hazard.instruction))
        continue;
      const auto drains = [&](uint32_t at) {
        return plan_.contains(sites_.Of(at)) && plan_.at(sites_.Of(at)).waits[Counter::kDs] == 0;
      };
      uint32_t at = hazard.producer + 1;
      while (at < hazard.instruction && !drains(at)) ++at;
      Add({at, AddWait{cure->waits, true}, hazard.producer + 1});
    }
  }

  void Loosen() {
    for (auto& [site, planned] : plan_) planned.needed = {};
    std::vector<Slack> slacks;
    for (const auto& [function, graph] : faulty_) {
      if (!Analyse(function).empty()) return;
      for (const Block& block : graph.blocks) {
        for (uint32_t at = block.begin; at < block.end; ++at) {
          if (plan_.contains(sites_.Of(at))) users_[sites_.Of(at)].insert(function);
        }
      }
    }
    for (const auto& [site, planned] : plan_) {
      for (const Counter counter : (planned.waits.counters() - planned.firm)) {
        if (planned.needed[counter] > planned.waits[counter])
          slacks.push_back({site, counter, planned.needed[counter], false, planned.waits[counter]});
      }
    }
    while (!slacks.empty() && trials_ < kMostTrials) {
      TryTogether(slacks);
      std::erase_if(slacks, [](const Slack& slack) { return slack.state == Slack::State::kSettled; });
    }
  }

  // Each takes its next step. Those that break something are taken back, until the rest hold together.
  void TryTogether(std::vector<Slack>& slacks) {
    std::multimap<uint32_t, Slack*> by_instruction;
    std::set<uint32_t> functions;
    for (Slack& slack : slacks) {
      slack.state = Slack::State::kOnTrial;
      Set(slack.site, slack.counter, slack.has_tried_loosest ? slack.proven + 1 : slack.loosest);
      for (const uint32_t member : sites_.Members(slack.site)) by_instruction.emplace(member, &slack);
      functions.insert(users_[slack.site].begin(), users_[slack.site].end());
    }
    while (!functions.empty()) {
      std::set<uint32_t> again;
      const bool is_last = ++trials_ >= kMostTrials;
      for (const uint32_t function : functions) {
        const Findings findings = Analyse(function);
        if (findings.empty()) continue;
        bool has_culprit = false;
        std::set<const Slack*> doubted;
        for (const Finding& finding : findings) has_culprit = Blame(finding, by_instruction, doubted) || has_culprit;
        if (has_culprit && !is_last) {
          again.insert(function);
          continue;
        }
        for (Slack& slack : slacks) {
          if (slack.state == Slack::State::kOnTrial && users_[slack.site].contains(function)) TakeBack(slack, true);
        }
      }
      functions = std::move(again);
    }
    for (Slack& slack : slacks) {
      if (slack.state != Slack::State::kOnTrial) continue;
      slack.proven = plan_.at(slack.site).waits[slack.counter];
      slack.state = CanStep(slack) ? Slack::State::kWaiting : Slack::State::kSettled;
    }
  }

  // The fault is with a threshold on its route. Of several, the first stays on trial, and the others wait their turn.
  bool Blame(const Finding& finding, const std::multimap<uint32_t, Slack*>& by_instruction,
             std::set<const Slack*>& doubted) {
    const Counters counters = finding.edits.front().As<AddWait>()->waits.counters();
    std::vector<Slack*> suspects;
    for (const Stretch stretch : finding.route) {
      for (auto entry = by_instruction.lower_bound(stretch.first);
           entry != by_instruction.end() && entry->first <= stretch.last; ++entry) {
        Slack* slack = entry->second;
        if (doubted.contains(slack)) return true;  // It may explain this finding too.
        if (slack->state == Slack::State::kOnTrial && counters.Has(slack->counter) &&
            std::ranges::count(suspects, slack) == 0)
          suspects.push_back(slack);
      }
    }
    doubted.insert(suspects.begin(), suspects.end());
    if (suspects.size() == 1) TakeBack(*suspects.front(), true);
    for (size_t index = 1; index < suspects.size(); ++index) TakeBack(*suspects[index], false);
    return !suspects.empty();
  }

  bool CanStep(const Slack& slack) const {
    return slack.proven + 1 < std::min(slack.loosest, CounterMaximum(program_.target.family(), slack.counter));
  }

  void TakeBack(Slack& slack, bool has_failed) {
    Set(slack.site, slack.counter, slack.proven);
    const bool is_over = has_failed && (std::exchange(slack.has_tried_loosest, true) || !CanStep(slack));
    slack.state = is_over ? Slack::State::kSettled : Slack::State::kWaiting;
  }

  const Program& program_;
  const Sites& sites_;
  Selection rules_;
  std::map<uint32_t, Function> faulty_;  // Each with only the paths that can run.
  std::map<uint32_t, Planned> plan_;     // By site.
  Patch patch_;
  ProgramAnalyses& analyses_;
  std::set<uint32_t> settled_;                    // The functions whose LDS accesses need no guesses.
  std::map<uint32_t, std::set<uint32_t>> users_;  // The functions that each site lies in.
  int trials_ = 0;
};

}  // namespace

std::vector<Edit> PlanWaits(const Sites& sites, ProgramAnalyses& analyses, const std::vector<uint32_t>& functions,
                            const Selection& rules) {
  return WaitPlanner(sites, analyses, rules).Run(functions);
}

}  // namespace wavecnt::inline verifier
