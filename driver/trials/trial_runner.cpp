#include "driver/trials/trial_runner.h"

#include "driver/trials/likely_shapes.h"
#include "emulator/lds_census.h"

namespace wavecnt::inline driver {
namespace {

// An array that is overrun has an instruction which touches both sides of its end. One in dynamic LDS lies past it.
bool KeepsArrayPastEnd(const LdsCensus& census, uint32_t end) {
  constexpr uint32_t kMostAlignment = 64;
  bool starts_at_end = false;
  for (const auto& [at, reach] : census.by_instruction()) {
    if (reach.first < end && reach.end > end + 3) return false;
    starts_at_end = starts_at_end || (reach.writes && reach.first >= end && reach.first < end + kMostAlignment);
  }
  return starts_at_end;
}

// A read that lacks its barrier may well come before the first write.
void DropUnsetReadsOfRaces(std::vector<RunFault>& faults) {
  std::set<uint32_t> racing;
  for (const RunFault& fault : faults) {
    if (fault.race == RaceCause::kNoBarrier) racing.insert(fault.instruction);
  }
  std::erase_if(faults, [&](const RunFault& fault) {
    return fault.rule == Rule::kUnsetLds && racing.contains(fault.instruction);
  });
}

}  // namespace

TrialRunner::TrialRunner(LoadedProgram& loaded, const TrialKernel& kernel)
    : loaded_(loaded),
      kernel_(kernel),
      weight_(kernel.program(), kernel.code()),
      work_left_(TrialLimits::ForKernel(weight_, kernel.steering().follows_indices)) {}

const LaunchTrial* TrialRunner::Try(const MadeUpLaunch& launch) {
  for (const auto& [asked, trial] : done_) {
    if (asked == launch) return &trial;
  }
  if (is_spent()) return nullptr;
  const uint32_t most_lds = MostLdsBytes(kernel_.program().target);
  LdsCensus census(most_lds);
  LaunchTrial trial = RunOnce(launch, census);
  const bool may_take_lds = kernel_.dynamic_lds() == DynamicLds::kPossible && !kernel_.is_grid_stated();
  if (may_take_lds && !launch.has_all_lds && KeepsArrayPastEnd(census, kernel_.own_lds_bytes())) {
    MadeUpLaunch with_lds = launch;
    with_lds.has_all_lds = true;
    census = LdsCensus(most_lds);
    LaunchTrial whole = RunOnce(with_lds, census);
    if (KeepsArrayPastEnd(census, kernel_.own_lds_bytes())) trial = std::move(whole);
  }
  endless_ = trial.is_too_long ? endless_ + 1 : 0;
  return &done_.emplace_back(launch, std::move(trial)).second;
}

Symptom TrialRunner::SymptomOf(const RunFault& fault) const {
  if (fault.rule == Rule::kLdsBounds) return Symptom::kOverrun;
  if (fault.rule == Rule::kUnsetLds || fault.rule == Rule::kUnsetRegister) return Symptom::kUnset;
  if (fault.rule == Rule::kLaneRange) return Symptom::kLaneRange;
  const auto stores = [&](uint32_t at) { return kernel_.program().op(at).Has(Trait::kStore); };
  // Indices that lead to other data, as the columns of a sparse row do, are often meant to differ.
  const Steering& steering = kernel_.steering();
  if (fault.race == RaceCause::kOneInstruction && steering.follows_indices && steering.places_by_data)
    return Symptom::kOverlap;
  // Threads that update one word lack a barrier or an atomic, however the kernel is launched.
  if (steering.updating_stores.contains(fault.instruction)) return Symptom::kDisorder;
  const bool is_overlap = fault.race == RaceCause::kOneInstruction ||
                          (fault.race == RaceCause::kNoBarrier && stores(fault.instruction) && stores(fault.producer));
  return is_overlap ? Symptom::kOverlap : Symptom::kDisorder;
}

LaunchTrial TrialRunner::RunOnce(const MadeUpLaunch& launch, LdsCensus& census) {
  const Target& target = kernel_.program().target;
  LaunchTrial trial;
  trial.launch = launch;
  trial.waves = (ThreadsOf(launch.shape) + target.wave_size - 1) / target.wave_size;
  RunRequest request;
  request.launch = kernel_.Realise(launch);
  request.launch.census = &census;
  request.rules = kTrialRules;
  const int64_t affordable = std::max<int64_t>(work_left_, 1) * weight_.instructions / weight_.work + 1;
  request.max_instructions =
      static_cast<uint64_t>(std::min(affordable, trial.waves * TrialLimits::InstructionsOfWave(weight_)));
  RunOutcome outcome = RunKernel(loaded_, kernel_.function(), request);
  work_left_ -= InstructionsCharged(request, outcome) * weight_.work / weight_.instructions +
                trial.waves * TrialLimits::kStartOfWave;

  trial.is_finished = outcome.is_finished;
  trial.instructions = static_cast<int64_t>(outcome.instructions);
  const uint32_t lds_bytes = kernel_.own_lds_bytes() + request.launch.dynamic_lds_bytes;
  trial.lds_touched = census.BytesTouchedBelow(lds_bytes);
  bool writes = false;
  bool reads = false;
  for (const auto& [at, reach] : census.by_instruction()) {
    trial.reached.insert(at);
    trial.lds_end = std::max(trial.lds_end, reach.end);
    const uint64_t parts = kernel_.program().op(at).Has(Trait::kTwoOffsets) ? 2 : 1;
    trial.rewrites = trial.rewrites || (reach.writes && reach.times >= 4 * parts * static_cast<uint64_t>(trial.waves));
    writes = writes || reach.writes;
    reads = reads || !reach.writes || !kernel_.program().op(at).Find(Role::kDestination).empty();
  }
  trial.passes_data = writes && reads;
  trial.has_output = !outcome.made_up_pages.empty();
  // What lies beyond all the LDS that there is was dropped with no fault, so such a launch shows nothing.
  if (launch.has_all_lds && trial.lds_end >= MostLdsBytes(target)) trial.is_finished = false;
  DropUnsetReadsOfRaces(outcome.faults);
  trial.reading_unset = census.reading_unset();
  for (RunFault& fault : outcome.faults) {
    trial.is_too_long = trial.is_too_long || fault.rule == Rule::kInstructionLimit;
    if (!kTrialRules.Has(fault.rule)) continue;
    const auto reach = census.by_instruction().find(fault.instruction);
    if (fault.rule == Rule::kLdsBounds && (reach == census.by_instruction().end() || reach->second.writes))
      trial.writes_outside = !outcome.is_finished;
    trial.overruns_end = trial.overruns_end || (trial.writes_outside && reach != census.by_instruction().end() &&
                                                reach->second.end > lds_bytes);
    const Symptom symptom = SymptomOf(fault);
    trial.faults.push_back({std::move(fault), symptom});
  }
  return trial;
}

}  // namespace wavecnt::inline driver
