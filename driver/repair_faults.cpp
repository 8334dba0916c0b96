#include "driver/repair_faults.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "analysis/call_trees.h"
#include "analysis/load.h"
#include "driver/find_faults.h"
#include "driver/option_table.h"
#include "driver/pricing.h"
#include "driver/repair_fences.h"
#include "driver/run/compare_results.h"
#include "kernel/wording.h"
#include "reports/finding_text.h"
#include "verifier/cures/race_cures.h"
#include "verifier/fix/placement.h"

namespace wavecnt::inline driver {
namespace {

// A round gives each kernel one barrier, with its partners, since that may cure the next race too.
constexpr int kMostRoundsOfSearch = 256;
constexpr int kMostRoundsOfRuns = 64;

using RacePair = std::pair<uint32_t, uint32_t>;  // Instructions of the input, the lesser first.

RacePair PairInInput(const Draft& draft, const Finding& race) {
  const uint32_t later = draft.origin()[race.instruction];
  const uint32_t earlier = race.producer == kNowhere ? later : draft.origin()[race.producer];
  return {std::min(earlier, later), std::max(earlier, later)};
}

BarrierPlace PlaceInInput(const Draft& draft, const Finding& race) {
  const Edit& first = race.barriers.front();
  return {draft.origin()[first.instruction], first.As<AddBarrier>()->is_after};
}

// What one kernel has been given.
struct NewBarriers {
  uint32_t first_race = 0;  // An instruction of the input.
  std::set<RacePair> races = {};
  size_t count = 0;
  bool replace_waits = false;  // Some race could have been cured by waits alone.
  std::optional<ShowingRun> shown_by = {};
};

struct RepairAttempt {
  Draft draft;
  Findings remaining = {};
  std::map<uint32_t, NewBarriers> barriers = {};  // By kernel.
  std::set<BarrierPlace> tried = {};              // In the input.
  std::set<std::string> refusals = {};
};

// A race that needs a made-up launch may not even be reached on another.
Options WithLaunchOf(const ShowingRun& run, Options options) {
  options.run.arguments.clear();
  for (size_t index = 0; index + 1 < run.options.size(); ++index) {
    for (const std::string_view name : {"workgroup_size", "grid", "lds", "args"}) {
      const OptionRow& row = *FindOption(Job::kRun, name);
      if (run.options[index] == row.Flag()) row.Set(options, {run.options[index + 1]});
    }
  }
  return options;
}

class FaultRepairer {
 public:
  FaultRepairer(const Draft& input, const FixOptions& fix, const Options& options)
      : input_(input), fix_(fix), options_(options) {
    std::vector<uint32_t> kernels;
    for (uint32_t index = 0; options.allows_barriers && index < input.program().functions.size(); ++index) {
      if (!input.program().functions[index].callable) kernels.push_back(index);
    }
    for (std::vector<uint32_t>& tree : CallTrees(input.program(), kernels)) {
      const uint32_t kernel = tree.front();
      trees_[kernel] = std::move(tree);
    }
  }

  RepairedFaults Run() && {
    RepairAttempt attempt = Cheapest();
    while (!Accepts(attempt)) attempt = Attempt(true);
    refusals_.insert(attempt.refusals.begin(), attempt.refusals.end());
    std::vector<std::string> notes = NotesOn(attempt);
    return {
        std::move(attempt.draft), std::move(attempt.remaining), {refusals_.begin(), refusals_.end()}, std::move(notes)};
  }

  RepairedFaults WithWaits() const {
    RepairAttempt attempt = Attempt(false);
    return {std::move(attempt.draft), std::move(attempt.remaining), {}, {}};
  }

 private:
  Findings SearchedRaces(const Draft& draft) const {
    return Verify(*draft.analyses(), FunctionsMatching(draft.program(), fix_.kernels), fix_.rules & kRaceRules);
  }

  std::string NameOf(uint32_t kernel) const { return Demangled(input_.program().functions[kernel].name); }

  std::string Refusal(SourceLocation location, std::string_view reason) const {
    return fmt::format("{}:{}: no barrier is inserted, since {}", input_.program().sources->Path(location),
                       location.line, reason);
  }
  SourceLocation LocationInInput(uint32_t at) const { return input_.program().instructions[at].location; }

  bool Runs(const Draft& draft, uint32_t kernel, uint32_t instruction) const {
    const std::vector<Function>& functions = draft.program().functions;
    return std::ranges::any_of(trees_.at(kernel),
                               [&](uint32_t index) { return functions[index].Contains(instruction); });
  }

  // A line of a macro or of a callee may be in several.
  std::set<uint32_t> KernelsChangedBy(const Draft& draft, std::span<const Edit> edits) const {
    std::set<uint32_t> kernels;
    for (const Edit& edit : edits) {
      for (const uint32_t member : draft.sites().Members(draft.sites().Of(edit.instruction))) {
        for (const auto& [kernel, tree] : trees_) {
          if (!kernels.contains(kernel) && Runs(draft, kernel, member)) kernels.insert(kernel);
        }
      }
    }
    return kernels;
  }

  // Nothing if they can be written, and all the waves of these kernels meet there.
  std::optional<std::string> ObjectionTo(const Draft& draft, const Finding& race,
                                         const std::set<uint32_t>& kernels) const {
    const SourceLocation location = LocationInInput(draft.origin()[race.instruction]);
    if (const std::optional<Blocker> blocker = BlockerOf(draft.sites(), race.barriers))
      return Refusal(blocker->location.value_or(location), blocker->reason);
    for (const uint32_t kernel : kernels) {
      if (!AllWavesMeet(draft.program(), draft.program().functions[kernel], race.barriers))
        return Refusal(location, fmt::format("not all the waves of {} would meet there", NameOf(kernel)));
    }
    return std::nullopt;
  }

  // Returns whether the draft has changed, or has learnt where it must not.
  bool InsertBarriers(const Findings& races, RepairAttempt& attempt) const {
    Draft& draft = attempt.draft;
    if (draft.program().functions.size() != input_.program().functions.size()) return false;
    std::vector<Edit> edits;
    std::map<uint32_t, NewBarriers> barriers = attempt.barriers;
    std::set<BarrierPlace> tried = attempt.tried;
    std::set<uint32_t> served;
    for (const Finding& race : races) {
      if (race.barriers.empty() || served.contains(race.function) || tried.contains(PlaceInInput(draft, race)))
        continue;
      const std::set<uint32_t> kernels = KernelsChangedBy(draft, race.barriers);
      const auto must_wait = [&](uint32_t kernel) {
        return served.contains(kernel) || closed_.contains(kernel) ||
               (!race.edits.empty() && prefers_waits_.contains(kernel));
      };
      if (kernels.empty() || std::ranges::any_of(kernels, must_wait)) continue;
      if (std::optional<std::string> objection = ObjectionTo(draft, race, kernels)) {
        if (race.edits.empty()) attempt.refusals.insert(std::move(*objection));
        continue;
      }
      tried.insert(PlaceInInput(draft, race));
      edits.insert(edits.end(), race.barriers.begin(), race.barriers.end());
      for (const uint32_t kernel : kernels) {
        served.insert(kernel);
        NewBarriers& own = barriers.try_emplace(kernel, NewBarriers{draft.origin()[race.instruction]}).first->second;
        own.races.insert(PairInInput(draft, race));
        own.count += race.barriers.size();
        own.replace_waits = own.replace_waits || !race.edits.empty();
        if (!own.shown_by && Runs(draft, kernel, race.instruction)) own.shown_by = race.shown_by;
      }
    }
    if (edits.empty()) return false;
    if (draft.Try(PlaceEdits(draft.sites(), edits))) {
      attempt.barriers = std::move(barriers);
      attempt.tried = std::move(tried);
    }
    return true;
  }

  // Inserts the waits that only a run or a hand-off has shown to be needed, of which Repair knows nothing.
  static bool InsertWaits(RepairAttempt& attempt, std::set<RacePair>& tried) {
    Draft& draft = attempt.draft;
    std::vector<Edit> edits;
    for (const Finding& finding : attempt.remaining) {
      const bool is_new_to_repair = finding.shown_by || kHandOffRules.Has(finding.rule);
      if (is_new_to_repair && !BlockerOf(draft.sites(), finding.edits) && !finding.edits.empty() &&
          tried.insert(PairInInput(draft, finding)).second)
        edits.insert(edits.end(), finding.edits.begin(), finding.edits.end());
    }
    if (edits.empty()) return false;
    draft.Try(PlaceEdits(draft.sites(), edits));
    return true;
  }

  // The search costs less than the runs of FindFaults, so what it shows is cured first.
  RepairAttempt Attempt(bool inserts_barriers) const {
    RepairAttempt attempt = {input_};
    for (int round = 0; inserts_barriers && round < kMostRoundsOfSearch; ++round) {
      if (!InsertBarriers(SearchedRaces(attempt.draft), attempt)) break;
    }
    std::set<RacePair> waited_for;
    for (int round = 1;; ++round) {
      Repair(attempt.draft, fix_);
      attempt.remaining = FaultsOfDraft(attempt.draft, fix_);
      const bool has_changed =
          round < kMostRoundsOfRuns &&
          ((inserts_barriers && InsertBarriers(attempt.remaining, attempt)) || InsertWaits(attempt, waited_for));
      if (!has_changed) return attempt;
    }
  }

  // Where a kernel has the choice between barriers after a loop and waits within it, the simulator makes it.
  RepairAttempt Cheapest() {
    RepairAttempt with_barriers = Attempt(options_.allows_barriers);
    std::vector<uint32_t> kernels;
    for (const auto& [kernel, barriers] : with_barriers.barriers) {
      if (barriers.replace_waits) kernels.push_back(kernel);
    }
    if (kernels.empty()) return with_barriers;
    prefers_waits_ = {kernels.begin(), kernels.end()};
    RepairAttempt with_waits = Attempt(true);
    const Cycles by_barriers = SimulatedCycles(with_barriers.draft.program(), kernels, kLoads.back());
    const Cycles by_waits = SimulatedCycles(with_waits.draft.program(), kernels, kLoads.back());
    for (size_t index = 0; index < kernels.size(); ++index) {
      const bool is_timed = by_barriers[index] && by_waits[index];
      if (!is_timed || *by_barriers[index] < *by_waits[index]) prefers_waits_.erase(kernels[index]);
      if (!is_timed) continue;
      prices_[kernels[index]] = fmt::format(
          "{} takes {} simulated cycles with barriers after its loops, and {} with "
          "stricter waits in them",
          NameOf(kernels[index]), *by_barriers[index], *by_waits[index]);
    }
    if (prefers_waits_.empty()) return with_barriers;
    return prefers_waits_.size() == kernels.size() ? std::move(with_waits) : Attempt(true);
  }

  // Whether padding alone leaves it too. A race may be named by another pair of its accesses.
  bool IsOld(const Draft& draft, const Finding& finding) {
    if (!padded_) padded_ = Attempt(false);
    const RacePair own = PairInInput(draft, finding);
    return std::ranges::any_of(padded_->remaining, [&](const Finding& old) {
      const RacePair other = PairInInput(padded_->draft, old);
      return old.rule == finding.rule && (other.first == own.first || other.second == own.second);
    });
  }

  // Empty if there is none.
  std::string FaultLeftIn(const RepairAttempt& attempt, uint32_t kernel) {
    const Draft& draft = attempt.draft;
    for (const Finding& finding : attempt.remaining) {
      if (finding.severity < Severity::kWarning || !Runs(draft, kernel, finding.instruction)) continue;
      const std::string place = PlaceName(input_.program(), draft.origin()[finding.instruction]);
      if (finding.rule == Rule::kLdsRace && attempt.barriers.at(kernel).races.contains(PairInInput(draft, finding)))
        return fmt::format("the race at {} would remain", place);
      if (!IsOld(draft, finding)) return fmt::format("{} would then be reported at {}", RuleName(finding.rule), place);
    }
    return "";
  }

  // Empty if they are the same.
  std::string DoubtOfResults(const Version& before, const Version& after, uint32_t kernel,
                             const NewBarriers& barriers) const {
    Options own = options_.ForKernel(before.program.functions[kernel].name);
    if (barriers.shown_by) own = WithLaunchOf(*barriers.shown_by, std::move(own));
    const ComparedResults results = ResultComparer().CompareOnAnyData({&before, kernel}, {&after, kernel}, own);
    if (results.kind == ComparedResults::Kind::kSame) return "";
    if (results.kind == ComparedResults::Kind::kDifferent)
      return fmt::format("{} would compute something else ({})", NameOf(kernel), results.reason);
    return fmt::format("no run shows that {} would compute what it did ({}), though --arg and --buffer may give one",
                       NameOf(kernel), results.reason);
  }

  // Whether every kernel may keep its new barriers. One that may not gets fewer in the next attempt, or none.
  bool Accepts(const RepairAttempt& attempt) {
    if (attempt.barriers.empty()) return true;
    const Version before(ReadProgram(input_.program().sources->files.front(), fix_.read));
    const Version after(ReadProgram(attempt.draft.program().sources->files.front(), fix_.read));
    bool accepts = true;
    for (const auto& [kernel, barriers] : attempt.barriers) {
      std::string reason = FaultLeftIn(attempt, kernel);
      if (reason.empty()) reason = DoubtOfResults(before, after, kernel, barriers);
      if (reason.empty()) continue;
      accepts = false;
      if (barriers.replace_waits) {
        prefers_waits_.insert(kernel);
        prices_[kernel] = fmt::format("{} gets stricter waits in its loops, and no barriers after them, since {}",
                                      NameOf(kernel), reason);
      } else {
        closed_.insert(kernel);
        refusals_.insert(Refusal(LocationInInput(barriers.first_race), reason));
      }
    }
    return accepts;
  }

  std::vector<std::string> NotesOn(const RepairAttempt& attempt) const {
    std::vector<std::string> notes;
    notes.reserve(prices_.size() + attempt.barriers.size());
    for (const auto& [kernel, price] : prices_) notes.push_back(price);
    for (const auto& [kernel, barriers] : attempt.barriers)
      notes.push_back(fmt::format("{} gets {}", NameOf(kernel), Counted(barriers.count, "new barrier")));
    if (options_.allows_barriers) return notes;
    if (std::ranges::any_of(attempt.remaining, [](const Finding& race) { return !race.barriers.empty(); }))
      notes.emplace_back("a barrier is inserted only with --allow barriers");
    const auto has_both = [](const Finding& race) { return !race.barriers.empty() && !race.edits.empty(); };
    if (std::ranges::any_of(SearchedRaces(input_), has_both))
      notes.emplace_back("a wait in a loop is made stricter; with --allow barriers, a barrier after it may cost less");
    return notes;
  }

  const Draft& input_;
  const FixOptions& fix_;
  const Options& options_;
  std::map<uint32_t, std::vector<uint32_t>> trees_;  // Each kernel, and what it calls.
  std::set<uint32_t> prefers_waits_;                 // These two are sets of kernels.
  std::set<uint32_t> closed_;
  std::optional<RepairAttempt> padded_;
  std::map<uint32_t, std::string> prices_;
  std::set<std::string> refusals_;
};

}  // namespace

std::vector<Finding> FaultsOfDraft(const Draft& draft, const FixOptions& fix) {
  Workers alone(1);
  return FindFaults(*draft.analyses(), FunctionsMatching(draft.program(), fix.kernels), fix.rules, alone);
}

RepairedFaults RepairFaults(const Draft& input, const FixOptions& fix, const Options& options) {
  RepairedFaults repaired = FaultRepairer(input, fix, options).Run();
  if (options.allows_fences)
    return AddFences(std::move(repaired),
                     [&](const Draft& draft) { return FaultRepairer(draft, fix, options).WithWaits(); });
  if (std::ranges::any_of(repaired.remaining, [](const Finding& finding) { return !finding.fences.empty(); }))
    repaired.notes.emplace_back("a cache operation or cache bits are added only with --allow fences");
  return repaired;
}

}  // namespace wavecnt::inline driver
