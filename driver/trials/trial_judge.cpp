#include "driver/trials/trial_judge.h"

#include <algorithm>
#include <tuple>

#include "driver/trials/likely_shapes.h"

namespace wavecnt::inline driver {

bool TrialJudge::Admit(const LaunchTrial& trial) {
  if (first_overrun_ == nullptr && trial.Has(Symptom::kOverrun)) first_overrun_ = &trial;
  if (std::ranges::count(trials_, &trial) > 0 || (NeedsReason(trial.launch.shape) && !FillsLds(trial))) return false;
  const auto is_better = [&](const LaunchTrial* a, const LaunchTrial* b) { return SuitsBetter(*a, *b); };
  trials_.insert(std::ranges::upper_bound(trials_, &trial, is_better), &trial);
  return true;
}

bool TrialJudge::SuitsBetter(const LaunchTrial& a, const LaunchTrial& b) const {
  const auto flaws = [&](const LaunchTrial& trial) {
    const bool is_idle = !trial.passes_data && trial.faults.empty();
    const bool is_off_limit = kernel_.authors_limit() && ThreadsOf(trial.launch.shape) != kernel_.authors_limit();
    // How far one got before it was stopped says nothing.
    const int64_t reached = trial.writes_outside ? 0 : std::ssize(trial.reached);
    const int64_t touched = trial.writes_outside ? 0 : trial.lds_touched;
    return std::tuple(!trial.is_conclusive(), is_idle, !trial.fits(), !trial.fits() && is_off_limit,
                      trial.writes_outside, trial.Has(Symptom::kOverlap), -reached, trial.misfits(), -touched);
  };
  return flaws(a) < flaws(b);
}

// Such a shape is taken only if the size of LDS speaks for it.
bool TrialJudge::NeedsReason(const WorkgroupShape& shape) const {
  if (shape == kernel_.shapes().front()) return false;
  return kernel_.authors_limit() ? ThreadsOf(shape) != kernel_.authors_limit() : !IsUsualShape(shape);
}

bool TrialJudge::IsShapeAsLikely(const LaunchTrial& other, const LaunchTrial& trial, const TrialFault& fault) const {
  const int threads = ThreadsOf(other.launch.shape);
  // An author who has run out of LDS has not left half of it unused.
  if (trial.Has(Symptom::kOverrun)) return trial.launch.has_all_lds || NearsEnd(other);
  // With no size to go by, any shape will do under which the kernel fits.
  if (trial.misfits() > 0 && trial.launch.has_all_lds) return true;
  if (kernel_.authors_limit() == ThreadsOf(trial.launch.shape) && kernel_.authors_limit() != threads &&
      !trial.overflows())
    return false;
  if (other.lds_touched < trial.lds_touched || other.misfits() > trial.misfits()) return false;
  if (fault.symptom == Symptom::kUnset) return true;
  // One wave never races, and a barrier that only the first waves take is in a condition for a reason.
  if (other.waves == 1 && trial.waves > 1) return false;
  if (fault.fault.rule == Rule::kBarrierDivergence && threads < ThreadsOf(trial.launch.shape)) return false;
  return trial.misfits() > 0 ||
         (other.launch.scalars == trial.launch.scalars && other.launch.data == trial.launch.data);
}

bool TrialJudge::HasMoreRoom(const LaunchTrial& other, const LaunchTrial& trial) const {
  return other.lds_touched > trial.lds_touched && other.waves > 1 && other.launch.data == trial.launch.data &&
         other.launch.scalars != trial.launch.scalars &&
         std::ranges::all_of(trial.launch.scalars, [&](const auto& scalar) {
           return kernel_.steering().roles[scalar.first].places_in_lds ||
                  other.launch.scalars.at(scalar.first) == scalar.second;
         });
}

bool TrialJudge::RunsWithout(const LaunchTrial& other, const LaunchTrial& trial, const TrialFault& fault) const {
  const uint32_t at = fault.fault.instruction;
  if (!other.is_finished || (trial.reached.contains(at) && !other.reached.contains(at))) return false;
  if (!other.passes_data && !trial.reached.empty() && !trial.writes_outside) return false;
  // Which of its two accesses a race is found at depends on the launch.
  if (fault.symptom == Symptom::kDisorder) return !other.Has(Symptom::kDisorder);
  if (std::ranges::any_of(other.faults, [&](const TrialFault& its) { return its.fault.instruction == at; }))
    return false;
  if (fault.symptom == Symptom::kOverrun) return !other.Has(Symptom::kOverrun) && (other.fits() || !best()->fits());
  if (fault.symptom != Symptom::kUnset) return true;
  // It is not enough that fewer threads use what was never set. A shape that fits may read it and drop it.
  const bool fits_in_other_shape =
      other.fits() && other.launch.shape != trial.launch.shape &&
      (other.launch.scalars == trial.launch.scalars || other.lds_touched > trial.lds_touched);
  // Another count may take another copy of an unrolled loop, and one unset value can hide another.
  const bool may_be_hidden = other.Has(Symptom::kUnset) &&
                             (other.launch.shape == trial.launch.shape || fault.fault.rule == Rule::kUnsetRegister);
  return fits_in_other_shape || (!other.reading_unset.contains(at) && !may_be_hidden);
}

bool TrialJudge::Clears(const LaunchTrial& other, const LaunchTrial& trial, const TrialFault& fault) const {
  if (!RunsWithout(other, trial, fault) || (other.overflows() && !trial.overflows())) return false;
  const auto is_race = [](const TrialFault& its) { return its.fault.rule == Rule::kLdsRace; };
  if (std::ranges::all_of(trial.faults, is_race) && !fault.is_misfit() && other.fits() && HasMoreRoom(other, trial))
    return true;
  if (other.launch.shape != trial.launch.shape) return IsShapeAsLikely(other, trial, fault);
  return fault.is_misfit() || (trial.misfits() > 0 && other.fits());
}

// Of a launch that does not fit: whether one that could not be made up, or run to its end, might.
bool TrialJudge::MayBeLaunchsFault(const LaunchTrial& trial, const TrialFault& fault) const {
  const Steering& steering = kernel_.steering();
  if (best()->fits()) return steering.follows_indices;
  // No data excuses a register or a counter that starts unset.
  const bool is_counter = kernel_.program().op(fault.fault.instruction).Has(Trait::kAtomic);
  const bool starts_unset =
      fault.fault.rule == Rule::kUnsetRegister || (fault.symptom == Symptom::kUnset && is_counter);
  if (steering.follows_indices && steering.places_by_data && !starts_unset) return true;
  return std::ranges::any_of(trials_, [&](const LaunchTrial* other) {
    return other->is_too_long && other->misfits() == 0 && other->launch.shape != trial.launch.shape;
  });
}

// Whether the fault is heeded at all, where another launch may suit the kernel better.
bool TrialJudge::Counts(const LaunchTrial& trial, const TrialFault& fault) const {
  const LaunchTrial& first = *best();
  if (trial.misfits() == 0) return true;
  if (MayBeLaunchsFault(trial, fault)) return false;
  if (&trial == &first) return true;
  if (!first.fits())
    return trial.is_finished && !trial.overflows() && (first.overflows() || trial.misfits() <= first.misfits());
  // What is left are the ways in which a launch can fit by doing too little.
  if (trial.launch.shape == first.launch.shape)
    return fault.is_misfit() && (!first.passes_data || first.reading_unset.contains(fault.fault.instruction));
  if (trial.launch.scalars != first.launch.scalars || trial.launch.data != first.launch.data) return false;
  if (!trial.Has(Symptom::kOverrun)) return trial.lds_touched > first.lds_touched && FillsLds(trial);
  return &trial == first_overrun_ && fault.symptom == Symptom::kOverrun && !trial.launch.has_all_lds &&
         !NearsEnd(first);
}

TrialVerdict TrialJudge::Verdict() const {
  for (const LaunchTrial* trial : trials_) {
    // Where no launch ends, a race that has shown by then still counts.
    if (!trial->is_conclusive() && (trials_.front()->is_conclusive() || trial->misfits() > 0)) continue;
    TrialVerdict verdict = {trial, {}};
    for (const TrialFault& fault : trial->faults) {
      const auto clears = [&](const LaunchTrial* other) { return Clears(*other, *trial, fault); };
      if (Counts(*trial, fault) && std::ranges::none_of(trials_, clears)) verdict.faults.push_back(fault);
    }
    if (!verdict.faults.empty()) return verdict;
  }
  const auto is_clean = [](const LaunchTrial* trial) { return trial->is_finished && trial->faults.empty(); };
  const auto clean = std::ranges::find_if(trials_, is_clean);
  return {clean == trials_.end() ? nullptr : *clean, {}};
}

}  // namespace wavecnt::inline driver
