// Curing each finding in turn gives waits that suffice. In a loop, a later cure can make an earlier one too strict, so
// the plan is then checked as a whole. A wait that is exactly what its own instruction needs cannot be loosened,
// because loosening only adds to what is in flight there. Each of the others is loosened for as long as nothing breaks.
#include "verifier/fix/wait_plan.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>

#include "analysis/feasible_paths.h"
#include "verifier/counters/counter_check.h"
#include "verifier/fix/placement.h"
#include "verifier/verify.h"

namespace wavecnt {
namespace {

constexpr int kMostRounds = 8;

class WaitPlanner {
 public:
  WaitPlanner(const Program& program, const Sites& sites, Rules rules)
      : program_(program), sites_(sites), rules_(rules - Rules{Rule::kUnchecked}) {}

  std::map<uint32_t, Waits> Run(const std::vector<uint32_t>& functions) {
    for (const uint32_t function : functions) {
      if (Analyse(function).empty()) continue;
      feasible_[function] = FeasiblePaths(program_, program_.functions[function]);
      for (int round = 0; round < kMostRounds && AddCures(function); ++round) {
      }
    }
    if (waits_.empty()) return {};
    AddHazardCures(functions);
    IndexUsers(functions);
    for (auto& [site, waits] : waits_) {
      for (const Counter counter : (waits.counters() - pinned_[site])) Loosen(site, counter);
    }
    std::erase_if(waits_, [](const auto& entry) { return entry.second.empty(); });
    return waits_;
  }

 private:
  // The findings that an edit can cure.
  Findings Analyse(uint32_t function) {
    Findings findings;
    const std::optional<Function>& feasible = feasible_[function];
    CheckCounters({program_, feasible ? *feasible : program_.functions[function], rules_}, &plan_, findings);
    std::erase_if(findings, [&](const Finding& finding) { return !sites_.Obstacle(finding.instruction).empty(); });
    return findings;
  }

  void Set(uint32_t site, const Waits& waits) {
    waits_[site] = waits;
    for (const uint32_t member : sites_.Members(site)) plan_.waits[member] = waits;
  }

  bool AddCures(uint32_t function) {
    const Findings findings = Analyse(function);
    for (const Finding& finding : findings) {
      Waits waits = finding.repair.waits;
      const uint32_t site = sites_.Of(HoistOutOfClause(finding, waits));
      // A direct load's wait is for the data, not for the test that noticed it, which a looser one would pass.
      if (finding.rule == Rule::kLdsDmaWait) pinned_[site] |= waits.counters();
      waits.Require(waits_[site]);
      Set(site, waits);
    }
    return !findings.empty();
  }

  // A wait that cures a hazard retires operations too, so the others are loosened with it in place.
  void AddHazardCures(const std::vector<uint32_t>& functions) {
    for (const Finding& hazard : Verify(program_, functions, rules_ & Rules{Rule::kMissingNop})) {
      if (hazard.repair.waits[Counter::kDs] != 0 || !sites_.Obstacle(hazard.instruction).empty() ||
          !program_.RunsStraight(hazard.producer, hazard.instruction)) {
        continue;
      }
      uint32_t at = hazard.producer + 1;
      while (at < hazard.instruction && !(plan_.waits.contains(at) && plan_.waits[at][Counter::kDs] == 0)) ++at;
      Waits waits = waits_[sites_.Of(at)];
      waits.Set(Counter::kDs, 0);
      Set(sites_.Of(at), waits);
      pinned_[sites_.Of(at)].Add(Counter::kDs);
    }
  }

  // A wait would break a clause, so it goes before the clause unless what it waits for is inside.
  uint32_t HoistOutOfClause(const Finding& finding, Waits& waits) const {
    const uint32_t at = InsertionPoint(program_, finding.instruction);
    const uint32_t clause = EnclosingClause(program_, at);
    if (clause == kNowhere || (finding.producer > clause && finding.producer < at) || !sites_.Obstacle(clause).empty())
      return at;
    if (!program_.RunsStraight(clause, at)) return at;
    const auto issued = static_cast<int>(at - clause - 1);
    for (const Counter counter : waits.counters()) waits.Set(counter, std::max(0, waits[counter] - issued));
    return InsertionPoint(program_, clause);
  }

  void IndexUsers(const std::vector<uint32_t>& functions) {
    plan_.needed.clear();
    for (const uint32_t function : functions) {
      absl::flat_hash_set<uint32_t> sites;
      for (const Block& block : program_.functions[function].blocks) {
        for (uint32_t at = block.begin; at < block.end; ++at) {
          if (plan_.waits.contains(at)) sites.insert(sites_.Of(at));
        }
      }
      for (const uint32_t site : sites) users_[site].push_back(function);
      if (!sites.empty()) Analyse(function);
    }
    needed_ = plan_.needed;
  }

  bool Try(uint32_t site, Counter counter, int limit) {
    const Waits before = waits_[site];
    Waits trial = before;
    trial.Set(counter, limit);
    Set(site, trial);
    const bool holds = std::ranges::all_of(users_[site], [&](uint32_t function) { return Analyse(function).empty(); });
    if (!holds) Set(site, before);
    return holds;
  }

  void Loosen(uint32_t site, Counter counter) {
    int loosest = Waits::kNone;
    for (const uint32_t member : sites_.Members(site)) loosest = std::min(loosest, needed_[member][counter]);
    if (loosest <= waits_[site][counter] || Try(site, counter, loosest)) return;
    const int end = std::min(loosest, CounterMaximum(program_.target.family(), counter));
    for (int limit = waits_[site][counter] + 1; limit < end && Try(site, counter, limit); ++limit) {
    }
  }

  const Program& program_;
  const Sites& sites_;
  Rules rules_;
  std::map<uint32_t, Waits> waits_;
  absl::flat_hash_map<uint32_t, std::optional<Function>> feasible_;
  PlannedWaits plan_;
  WaitsByInstruction needed_;
  absl::flat_hash_map<uint32_t, Counters> pinned_;
  absl::flat_hash_map<uint32_t, std::vector<uint32_t>> users_;  // The functions that each site lies in.
};

}  // namespace

std::map<uint32_t, Waits> PlanWaits(const Program& program, const Sites& sites, const std::vector<uint32_t>& functions,
                                    Rules rules) {
  return WaitPlanner(program, sites, rules).Run(functions);
}

}  // namespace wavecnt
