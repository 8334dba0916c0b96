#include "verifier/races/race_check.h"

#include <absl/container/flat_hash_set.h>
#include <fmt/format.h>

#include <algorithm>

#include "analysis/aperture.h"
#include "analysis/feasible_paths.h"
#include "kernel/wording.h"
#include "verifier/races/barrier_pairs.h"
#include "verifier/races/race_findings.h"

namespace wavecnt::inline verifier {
namespace {

// Most programs can be passed over without a look at the function's instructions.
bool MayUseLds(const Program& program, const Function& function) {
  using enum Trait;
  return program.units.HasAny({Unit::kLds, Unit::kParamLoad, Unit::kUnknown}) ||
         program.traits.HasAny({kLoadsToLds, kStoresFromLds, kGenericFlat, kReadsLdsDirect, kTensor}) ||
         program.target.Has(Capability::kTranslationCounter) ||
         program.specials.HasAny({Special::kBarrierSignal, Special::kBarrierWait}) ||
         std::ranges::any_of(function.blocks, [&](const Block& block) {
           const Transfer transfer = program.instructions[block.end - 1].transfer;
           return transfer != Transfer::kEnd && !kLocalTransfers.Has(transfer);
         });
}

Findings StaticMismatches(const Check& check) {
  Findings findings;
  CheckBarrierPairs(check, findings);
  if (const std::optional<Function> feasible =
          findings.empty() ? std::nullopt : FeasiblePaths(check.program, check.function)) {
    findings.clear();
    CheckBarrierPairs({check.program, *feasible, check.rules}, findings);
  }
  return findings;
}

// Code that may use LDS, and is not among the accesses.
AssumptionSet UnseenAccesses(const RaceSubject& subject) {
  AssumptionSet assumptions;
  const Function& function = subject.function();
  const auto place = [&](uint32_t at) { return PlaceName(subject.program(), at); };
  if (subject.way_out_of_sight() != kNowhere && !function.callable)
    assumptions.Add(assumed::kNotFollowed,
                    fmt::format("the instruction at {} cannot be followed", place(subject.way_out_of_sight())));
  if (subject.doubtful_flat_access() == kNowhere) return assumptions;
  // A launch may give LDS to a kernel that has none of its own.
  if (!subject.accesses().empty() ||
      (function.descriptor && (function.descriptor->lds_bytes > 0 || MayLearnAperture(subject.program(), function)))) {
    assumptions.Add(
        subject.program().target.flat_is_global ? assumed::kFlatReadAsGlobal : assumed::kFlat,
        fmt::format("the flat access at {} is taken not to reach LDS", place(subject.doubtful_flat_access())));
  }
  return assumptions;
}

// What keeps a search from standing for every launch, whatever it finds.
AssumptionSet AssumptionsOfLaunch(const Function& function, const std::optional<Dispatch>& dispatch) {
  AssumptionSet assumptions;
  if (function.callable) {
    assumptions.Add(assumed::kCalled, "it is no kernel, and is searched only as a part of one");
  } else if (!dispatch) {
    assumptions.Add(assumed::kShape, "it has no descriptor");
  } else if (!dispatch->KnowsIds()) {
    assumptions.Add(assumed::kShape, "its workgroup has several dimensions, whose sizes are not stated");
  } else if (dispatch->shape_source() == ShapeSource::kGuessed) {
    assumptions.Add(assumed::kShape, "the workgroup's shape is not stated");
  } else if (dispatch->MayBeSmaller() && dispatch->HasSeveralDimensions()) {
    assumptions.Add(assumed::kShape, "the last workgroup of a grid is taken to be whole");
  }
  if (dispatch && dispatch->SharesOutLds())
    assumptions.Add(assumed::kLdsPointers,
                    "accesses are taken to stay within the parts of LDS that its arguments point to");
  return assumptions;
}

std::set<AccessPair> PairsOf(const Survey& survey) {
  std::set<AccessPair> pairs = survey.suspects;
  pairs.insert(survey.doubts.begin(), survey.doubts.end());
  return pairs;
}

// The search of one kernel that can be run: a proof if there is one, and else a look for suspects.
class RaceSearch {
 public:
  RaceSearch(const Check& check, const RaceSubject& subject, const Dispatch& dispatch, AssumptionSet& assumptions)
      : check_(check), subject_(subject), stated_(dispatch), likely_(dispatch), assumptions_(assumptions) {}

  // `verdict` starts with the mismatches that the text shows.
  void Run(bool seeks_races, bool pairs_barriers, RaceVerdict& verdict) {
    std::optional<Survey> proof;
    if (assumptions_.empty()) proof = SurveyPaths(subject_, stated_.ForProof());
    const bool is_proven = proof && proof->assumptions.empty();
    // A proof may be unsure of lanes that the likeliest launch has active.
    const bool has_shown_all = is_proven && proof->doubts.empty() &&
                               (!stated_.MayBeSmaller() || (proof->suspects.empty() && proof->mismatches.empty()));
    const Survey likely = has_shown_all ? Survey() : SurveyLikelyLaunch(is_proven);
    const Survey& explored = has_shown_all ? *proof : likely;
    verdict.leads = explored.leads;
    if ((seeks_races && !explored.suspects.empty()) || (pairs_barriers && !explored.mismatches.empty()))
      shown_ = Confirm(subject_, likely_, explored.suspects);
    AddMismatches(is_proven ? &*proof : nullptr, verdict.findings);
    if (!seeks_races) return;

    if (MayShowMoreInFirstWorkgroup(explored)) TryFirstWorkgroup(explored);
    if (is_proven) {
      AssumeOfPairs(*proof, explored);
    } else {
      assumptions_.Add(explored.assumptions);
      AssumeOfPairs(explored, explored);
      if (proof) AssumeOfFailedProof(*proof, explored);
    }
    verdict.coverage.resolved = (is_proven ? *proof : explored).resolved;
    AddRaces(explored, verdict);
  }

 private:
  std::string Place(uint32_t at) const { return PlaceName(subject_.program(), at); }

  // Where the shape is not stated, waves past the second can add only warnings. They are left out if even two cannot be
  // followed.
  Survey SurveyLikelyLaunch(bool is_proven) {
    if (stated_.shape_source() != ShapeSource::kStated && stated_.waves() > 2 && !is_proven) {
      likely_ = stated_.Smaller();
      if (Survey survey = SurveyPaths(subject_, likely_); !survey.assumptions.empty()) return survey;
      likely_ = stated_;
    }
    return SurveyPaths(subject_, likely_);
  }

  // Without those that have been shown to race, or to be exempt.
  std::set<AccessPair> Unexplained(const std::set<AccessPair>& pairs) const {
    std::set<AccessPair> rest = NotShownToRace(pairs);
    std::erase_if(rest, [&](AccessPair pair) { return shown_.exempted.contains(pair); });
    return rest;
  }

  std::set<AccessPair> NotShownToRace(const std::set<AccessPair>& pairs) const {
    absl::flat_hash_set<AccessPair> racing(shown_.races.size());
    for (const Race& race : shown_.races) racing.insert(std::minmax(race.earlier.at, race.later.at));
    std::set<AccessPair> rest;
    for (const AccessPair& pair : pairs) {
      if (!racing.contains(pair)) rest.insert(rest.end(), pair);
    }
    return rest;
  }

  // Whether the workgroup's id reaches an address, a mask or a branch, and something is left open.
  bool MayShowMoreInFirstWorkgroup(const Survey& explored) {
    LaneSlice& slice = subject_.Slice();
    const auto is_id = [&](LiveCell cell) { return likely_.HoldsOpenId(slice.cells()[cell.index]); };
    const auto is_id_in_address = [&](LiveCell cell) { return is_id(cell) && cell.addressing != 0; };
    const std::vector<LiveCell>& live = slice.LiveAt(0, 0);
    if (explored.assumptions.Has(assumed::kAddress) && std::ranges::any_of(live, is_id_in_address)) return true;
    return std::ranges::any_of(live, is_id) &&
           (explored.assumptions.Has(assumed::kWavesAgree) || !Unexplained(explored.suspects).empty() ||
            !Unexplained(explored.doubts).empty());
  }

  // Every launch has workgroup 0, so a race that shows there is real. That none does says nothing of the others.
  void TryFirstWorkgroup(const Survey& explored) {
    const Dispatch first = likely_.InFirstWorkgroup();
    // A survey that has left nothing open for any workgroup has the suspects of this one too.
    const bool has_all = explored.assumptions.empty() && explored.doubts.empty();
    const std::set<AccessPair> suspects =
        has_all ? Unexplained(explored.suspects) : Unexplained(SurveyPaths(subject_, first).suspects);
    if (suspects.empty()) return;
    for (Race& race : RacesOf(subject_, first, suspects)) {
      const AccessPair pair = std::minmax(race.earlier.at, race.later.at);
      race.arguments.emplace(race.arguments.begin(), "the workgroup's id", 0);
      shown_.races.push_back(std::move(race));
      shown_in_first_workgroup_.insert(pair);
    }
  }

  void AssumeLargestLaunch() {
    assumptions_.Add(assumed::kShape,
                     fmt::format("a workgroup of {} threads is taken to stand for smaller ones", stated_.threads()));
  }

  // If the proof lacked a value that the largest launch has, only the smaller launches are left unproven.
  void AssumeOfFailedProof(const Survey& proof, const Survey& explored) {
    const bool lacks_value = proof.assumptions.Has(assumed::kAddress) || proof.assumptions.Has(assumed::kWavesAgree);
    if (lacks_value && explored.assumptions.empty() && stated_.MayBeSmaller()) return AssumeLargestLaunch();
    assumptions_.Add(proof.assumptions);
  }

  // A load that is reported as left in flight also meets the next one to its bytes, and one wait cures both.
  bool FollowsFromRace(AccessPair pair, const std::set<uint32_t>& producers) const {
    const auto is_async = [&](uint32_t at) { return subject_.program().op(at).events.Has(Event::kAsyncLoad); };
    return is_async(pair.first) && is_async(pair.second) &&
           (producers.contains(pair.first) || producers.contains(pair.second));
  }

  // The pairs that may race, and have been shown neither to race nor to be harmless.
  std::set<AccessPair> OpenPairs(const Survey& survey) const {
    std::set<AccessPair> open = NotShownToRace(survey.suspects);
    open.merge(NotShownToRace(survey.doubts));
    std::set<uint32_t> producers;
    for (const Race& race : shown_.races) producers.insert(race.earlier.at);
    std::erase_if(open, [&](AccessPair pair) { return FollowsFromRace(pair, producers); });
    // What is harmless in the likeliest launch must be shown to be so in all.
    if (!open.empty() && assumptions_.empty() && std::ranges::includes(shown_.harmless, open) &&
        AreHarmless(subject_, stated_.ForProof(), open))
      return {};
    return open;
  }

  void AssumeOfPairs(const Survey& survey, const Survey& explored) {
    if (!survey.mismatches.empty())
      assumptions_.Add(assumed::kBarrier,
                       fmt::format("the barrier at {} may have no partner", Place(*survey.mismatches.begin())));
    for (const AccessPair& pair : OpenPairs(survey)) {
      const auto assume = [&](const AssumptionKind& kind, std::string_view verb, std::string_view rest) {
        if (assumptions_.Has(kind)) return;
        assumptions_.Add(kind, pair.first == pair.second
                                   ? fmt::format("two waves' accesses at {} {} {}", Place(pair.first), verb, rest)
                                   : fmt::format("the accesses at {} and {} {} {}", Place(pair.first),
                                                 Place(pair.second), verb, rest));
      };
      const bool was_explored = explored.suspects.contains(pair) || explored.doubts.contains(pair);
      if (!was_explored && stated_.MayBeSmaller()) AssumeLargestLaunch();
      if (const auto exempted = shown_.exempted.find(pair); exempted != shown_.exempted.end()) {
        assume(exempted->second->kind, "meet, and", exempted->second->reason);
      } else if (!was_explored) {
        assume(assumed::kWavesAgree, "may race", "unless the waves go the same way at each branch");
      } else if (!explored.suspects.contains(pair)) {
        assume(assumed::kLanes, "may race", "on lanes that are not known to be active");
      } else if (shown_.poll != kNowhere) {
        assume(assumed::kPoll, "may race",
               fmt::format("unless the branch at {} tests a flag or a counter that orders them", Place(shown_.poll)));
      } else {
        assume(assumed::kPath, "may race", "on a path, or with data, that has not been shown");
      }
    }
  }

  // Of those that have been shown to race between waves.
  std::set<AccessPair> RacingInTwoWaves(const Survey& explored) const {
    std::set<AccessPair> open;
    for (const Race& race : shown_.races) {
      if (race.earlier.wave + race.later.wave != 0) open.insert(std::minmax(race.earlier.at, race.later.at));
    }
    if (likely_.waves() <= 2) return open;
    std::set<AccessPair> racing = RacingAmong(subject_, likely_.Smaller(), explored.suspects, open);
    if (shown_in_first_workgroup_.empty()) return racing;
    std::erase_if(open, [&](AccessPair pair) { return racing.contains(pair); });
    racing.merge(RacingAmong(subject_, likely_.Smaller().InFirstWorkgroup(), shown_in_first_workgroup_, open));
    return racing;
  }

  void AddRaces(const Survey& explored, RaceVerdict& verdict) {
    if (shown_.races.empty()) return;
    // Where only a limit is stated, a race between the first two waves is there whenever there is a second.
    const std::set<AccessPair> in_two_waves =
        likely_.shape_source() == ShapeSource::kLargest ? RacingInTwoWaves(explored) : std::set<AccessPair>();
    for (const Race& race : shown_.races) verdict.racing.insert({race.earlier.at, race.later.at});
    const auto is_sure = [&](const Race& race) {
      return likely_.shape_source() == ShapeSource::kStated || race.earlier.wave + race.later.wave == 0 ||
             in_two_waves.contains(std::minmax(race.earlier.at, race.later.at));
    };
    DescribeRaces(check_, likely_, std::move(shown_.races), is_sure, verdict.findings);
  }

  void AddMismatches(const Survey* proof, Findings& findings) const {
    std::erase_if(findings, [&](const Finding& finding) {
      return shown_.mismatches.contains(finding.instruction) || (proof != nullptr && proof->mismatches.empty());
    });
    for (const auto& [at, mismatch] : shown_.mismatches) {
      if (!check_.Wants(Rule::kBarrierMismatch, at)) continue;
      Finding& finding = findings.emplace_back(DescribeMismatch(at, mismatch.kind, mismatch.signal));
      finding.message = fmt::format("in wave {}, {}", mismatch.wave, finding.message);
      const bool needs_shape = mismatch.kind == Mismatch::kNeverCompletes || mismatch.wave > 0;
      if (needs_shape && likely_.shape_source() != ShapeSource::kStated) finding.evidence = Evidence::kConditional;
    }
  }

  const Check& check_;
  const RaceSubject& subject_;
  const Dispatch& stated_;
  Dispatch likely_;
  AssumptionSet& assumptions_;
  Confirmation shown_;
  std::set<AccessPair> shown_in_first_workgroup_;
};

}  // namespace

// What holds for some arguments or some grid, or for the text on one side of a conditional, is no ground to loosen
// anything.
std::optional<std::set<uint32_t>> AccessesThatMayRace(const Program& program, const Function& function) {
  const RaceSubject subject(program, function);
  const std::optional<Dispatch> dispatch = Dispatch::Of(program, function);
  if (!subject.has_direct_loads() || program.sources->has_variance ||
      !AssumptionsOfLaunch(function, dispatch).empty() || !UnseenAccesses(subject).empty() ||
      dispatch->has_given_arguments())
    return std::nullopt;
  const Survey proof = SurveyPaths(subject, dispatch->ForAnyGrid().ForProof());
  if (!proof.assumptions.empty() || !proof.mismatches.empty()) return std::nullopt;
  // A pair that meets already, if harmlessly, would hide a race that a looser wait makes, so it counts too.
  std::set<uint32_t> accesses;
  for (const AccessPair& pair : PairsOf(proof)) accesses.insert({pair.first, pair.second});
  return accesses;
}

RaceVerdict CheckRaces(const Check& check) {
  RaceVerdict verdict;
  const Program& program = check.program;
  const Function& function = check.function;
  if (!MayUseLds(program, function)) return verdict;
  const RaceSubject subject(program, function);
  const bool pairs_barriers = subject.has_split_barriers() && check.rules.Has(Rule::kBarrierMismatch);
  if (pairs_barriers) verdict.findings = StaticMismatches(check);
  // clang keeps the body of each OpenCL kernel a second time, for other kernels to call.
  const bool is_copy = function.callable && function.name.starts_with("__clang_ocl_kern_imp_");
  if (is_copy) return verdict;

  const bool seeks_races = !subject.accesses().empty() && check.rules.Has(Rule::kLdsRace);
  AssumptionSet unseen = UnseenAccesses(subject);
  AssumptionSet assumptions;
  if (seeks_races || pairs_barriers) {
    const std::optional<Dispatch> dispatch = Dispatch::Of(program, function);
    assumptions = AssumptionsOfLaunch(function, dispatch);
    assumptions.Add(unseen);
    if (dispatch && dispatch->KnowsIds())
      RaceSearch(check, subject, *dispatch, assumptions).Run(seeks_races, pairs_barriers, verdict);
  }
  if (seeks_races) {
    verdict.coverage.accesses = subject.accesses().size();
    verdict.is_settled = assumptions.empty();
  } else if (check.rules.Has(Rule::kLdsRace)) {
    assumptions = std::move(unseen);
  } else {
    assumptions = {};
    if (!subject.accesses().empty() || !unseen.empty()) assumptions.Add(assumed::kOff, "no search was asked for");
  }
  if (!assumptions.empty()) assumptions.ListFor(Demangled(function.name), verdict.coverage);
  return verdict;
}

}  // namespace wavecnt::inline verifier
