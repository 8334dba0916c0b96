#include "driver/trials/launch_fit.h"

#include <algorithm>
#include <tuple>

#include "driver/trials/likely_shapes.h"

namespace wavecnt::inline driver {
namespace {

// 1 is not among them, since a window of one element or a single step would clear too much.
constexpr auto kSettingValues = [] {
  using enum MadeUpNumber::Unit;
  return std::to_array<MadeUpNumber>(
      {{32, kOne}, {1, kThreads}, {4, kOne}, {1, kRow}, {2, kSpan}, {16, kOne}, {8, kOne}, {2, kOne}, {3, kOne}});
}();

// Once a launch fits and fills LDS, another is unlikely to be the meant one. Only so many more are tried.
constexpr int kShapesAfterFit = 4;

class LaunchFitter {
 public:
  LaunchFitter(const TrialKernel& kernel, TrialRunner& runner) : kernel_(kernel), runner_(runner) {}

  TrialVerdict Run() {
    const MadeUpLaunch first = kernel_.FirstLaunch();
    // Each step starts from the best so far, since a wrong shape and a wrong argument show the same symptoms.
    const bool is_settled = Settles(first) || TryRoomForEachThread() || VaryInputs(first) || PassGuards() ||
                            VaryShape(Best()) || VaryShape(first) || VaryInputs(Best()) || VaryShape(Best()) ||
                            VaryEachScalar() || VaryShape(Best()) || TryRoomForEachThread();
    // A launch that was never tried might have cleared any fault.
    if (!is_settled && !has_only_disorder_ && runner_.is_spent() && !has_tried_usual_shapes_) return {};
    return Verdict();
  }

 private:
  // The less, the better a launch suits the kernel.
  auto Rank(const LaunchTrial& trial) const {
    const bool is_off_limit = kernel_.authors_limit() && ThreadsOf(trial.launch.shape) != kernel_.authors_limit();
    const auto reached = trial.writes_outside ? 0 : static_cast<int64_t>(trial.reached.size());
    return std::tuple(!trial.is_conclusive(), !trial.passes_data && trial.faults.empty(), !trial.fits(),
                      !trial.fits() && is_off_limit, trial.writes_outside, trial.Has(Symptom::kOverlap), -reached,
                      trial.misfits(), trial.writes_outside ? 0 : -int64_t{trial.lds_touched});
  }

  // A count of rounds that is as large as a length takes too long, and a launch that has not ended shows nothing.
  const LaunchTrial* TryUntilItEnds(MadeUpLaunch launch) {
    const LaunchTrial* trial = runner_.Try(launch);
    for (const double count : {32, 4, 2}) {
      if (trial == nullptr || !trial->is_too_long) break;
      for (auto& [index, number] : launch.scalars) {
        const ParameterRole& role = kernel_.steering().roles[index];
        const bool is_length = !IsSetting(kernel_, index, number) && role.bounds_threads;
        const bool is_longer = number.unit != MadeUpNumber::Unit::kOne || number.count > count;
        if (number.unit == MadeUpNumber::Unit::kFloat || !role.matters() || !is_longer) continue;
        if (!is_length || count == 2) number = {is_length ? 32 : count};
      }
      trial = runner_.Try(launch);
    }
    return trial;
  }

  // Returns whether no more need be tried: a launch fits, and no fault stands.
  bool Settles(const MadeUpLaunch& launch) {
    const LaunchTrial* trial = TryUntilItEnds(launch);
    if (trial != nullptr && first_overrun_ == nullptr && trial->Has(Symptom::kOverrun)) first_overrun_ = trial;
    if (trial == nullptr || std::ranges::count(trials_, trial) > 0 || (NeedsReason(launch.shape) && !FillsLds(*trial)))
      return false;
    trials_.insert(
        std::ranges::upper_bound(trials_, Rank(*trial), {}, [&](const LaunchTrial* other) { return Rank(*other); }),
        trial);
    has_only_disorder_ = false;
    if (!trials_.front()->fits() || (!trials_.front()->passes_data && kernel_.uses_lds())) return false;
    const std::vector<TrialFault> faults = Verdict().faults;
    has_only_disorder_ = std::ranges::none_of(faults, &TrialFault::is_misfit);
    return std::ranges::all_of(faults, [](const TrialFault& fault) { return fault.symptom == Symptom::kLaneRange; });
  }

  MadeUpLaunch Best() const {
    MadeUpLaunch best = trials_.empty() ? kernel_.FirstLaunch() : trials_.front()->launch;
    best.has_all_lds = kernel_.dynamic_lds() == DynamicLds::kUsed;
    return best;
  }

  // Where an argument lays out LDS, too small a value makes one array run into the next, and so into a race.
  bool TryRoomForEachThread() {
    MadeUpLaunch launch = Best();
    for (auto& [index, number] : launch.scalars) {
      if (IsSetting(kernel_, index, number) && kernel_.steering().roles[index].places_in_lds)
        number = {1, MadeUpNumber::Unit::kThreads};
    }
    return has_only_disorder_ && Settles(launch);
  }

  // Until a launch gets past the tests with which the kernel starts.
  bool PassGuards() {
    for (const auto& [index, first] : Best().scalars) {
      if (!kernel_.steering().roles[index].decides_control) continue;
      for (const MadeUpNumber& value : kernel_.ValuesForBranches(index)) {
        if (!kernel_.uses_lds() || trials_.empty() || !trials_.front()->reached.empty() ||
            !trials_.front()->faults.empty())
          return false;
        MadeUpLaunch varied = kernel_.FirstLaunch();
        varied.scalars[index] = value;
        if (Settles(varied)) return true;
      }
    }
    return false;
  }

  bool VaryShape(MadeUpLaunch launch) {
    if (shapes_after_fit_ > kShapesAfterFit) return false;
    std::vector<WorkgroupShape> too_large;
    for (const WorkgroupShape& shape : kernel_.shapes()) {
      const auto lies_within = [&](const WorkgroupShape& other) {
        return other[0] <= shape[0] && other[1] <= shape[1] && other[2] <= shape[2];
      };
      if (std::ranges::any_of(too_large, lies_within) || !IsAllowed(shape)) continue;
      has_tried_usual_shapes_ = has_tried_usual_shapes_ || !IsUsualShape(shape);
      launch.shape = shape;
      if (Settles(launch)) return true;
      const LaunchTrial* trial = TryUntilItEnds(launch);
      if (trial == nullptr) return false;
      if (trial->is_conclusive()) launch.scalars = trial->launch.scalars;
      if (trial->overruns_end) too_large.push_back(shape);
      if (has_only_disorder_ && FillsLds(*trials_.front()) && ++shapes_after_fit_ > kShapesAfterFit) return false;
    }
    return false;
  }

  bool VaryInputs(const MadeUpLaunch& launch) {
    for (const MadeUpNumber& value : kSettingValues) {
      if (has_only_disorder_) return false;
      MadeUpLaunch varied = launch;
      for (auto& [index, number] : varied.scalars) {
        if (IsSetting(kernel_, index, number)) number = value;
      }
      if (Settles(varied)) return true;
    }
    for (const MadeUpLaunch& start : {launch, Best()}) {
      for (const MadeUpData kind : {MadeUpData::kAscending, MadeUpData::kIntegers, MadeUpData::kFloats}) {
        if (has_only_disorder_ || !kernel_.steering().by_data) return false;
        if (kind == MadeUpData::kFloats && kernel_.steering().follows_indices) continue;
        MadeUpLaunch varied = start;
        for (auto& [index, data] : varied.data) data = kind;
        if (Settles(varied)) return true;
      }
    }
    return false;
  }

  bool VaryEachScalar() {
    for (const auto& [index, first] : Best().scalars) {
      if (!IsSetting(kernel_, index, first)) continue;
      std::vector<MadeUpNumber> values(kSettingValues.begin(), kSettingValues.end());
      if (kernel_.parameters()[index].size == 2 * sizeof(int32_t))
        values.insert(values.begin(), {1, MadeUpNumber::Unit::kPair});
      for (const MadeUpNumber& value : values) {
        if (has_only_disorder_) return false;
        MadeUpLaunch varied = Best();
        varied.scalars[index] = value;
        if (Settles(varied)) return true;
      }
    }
    return false;
  }

  // A kernel that adapts to the workgroup's size is meant for the size that its author has named.
  bool IsAllowed(const WorkgroupShape& shape) const {
    return !kernel_.authors_limit() || ThreadsOf(shape) == kernel_.authors_limit() || !kernel_.steering().reads_shape;
  }

  // Such a shape is taken only if the size of LDS speaks for it.
  bool NeedsReason(const WorkgroupShape& shape) const {
    if (shape == kernel_.shapes().front()) return false;
    return kernel_.authors_limit() ? ThreadsOf(shape) != kernel_.authors_limit() : !IsUsualShape(shape);
  }

  // Rows may be padded, so not all need be touched.
  bool FillsLds(const LaunchTrial& trial) const { return 4 * trial.lds_touched >= 3 * kernel_.own_lds_bytes(); }

  bool NearsEnd(const LaunchTrial& trial) const { return 5 * trial.lds_end >= 3 * kernel_.own_lds_bytes(); }

  bool IsShapeAsLikely(const LaunchTrial& other, const LaunchTrial& trial, const TrialFault& fault) const {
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

  bool HasMoreRoom(const LaunchTrial& other, const LaunchTrial& trial) const {
    return other.lds_touched > trial.lds_touched && other.waves > 1 && other.launch.data == trial.launch.data &&
           other.launch.scalars != trial.launch.scalars &&
           std::ranges::all_of(trial.launch.scalars, [&](const auto& scalar) {
             return kernel_.steering().roles[scalar.first].places_in_lds ||
                    other.launch.scalars.at(scalar.first) == scalar.second;
           });
  }

  bool Clears(const LaunchTrial& other, const LaunchTrial& trial, const TrialFault& fault) const {
    const uint32_t at = fault.fault.instruction;
    if (!other.is_finished || (trial.reached.contains(at) && !other.reached.contains(at))) return false;
    if (fault.symptom == Symptom::kOverrun &&
        (other.Has(Symptom::kOverrun) || (trials_.front()->fits() && !other.fits())))
      return false;
    if (!other.passes_data && !trial.reached.empty() && !trial.writes_outside) return false;
    const bool repeats = std::ranges::any_of(other.faults, [&](const TrialFault& its) {
      return fault.symptom == Symptom::kDisorder ? its.symptom == Symptom::kDisorder : its.fault.instruction == at;
    });
    if (repeats || (other.overflows() && !trial.overflows())) return false;
    // It is not enough that fewer threads use what was never set.
    const bool is_other_fit = other.fits() && other.launch.shape != trial.launch.shape &&
                              (other.launch.scalars == trial.launch.scalars || other.lds_touched > trial.lds_touched);
    if (fault.symptom == Symptom::kUnset && !is_other_fit &&
        (other.reading_unset.contains(at) || (fault.fault.rule == Rule::kUnsetRegister && other.Has(Symptom::kUnset))))
      return false;
    if (!fault.is_misfit() && other.fits() && HasMoreRoom(other, trial)) return true;
    if (other.launch.shape != trial.launch.shape) return IsShapeAsLikely(other, trial, fault);
    return fault.is_misfit() || (trial.misfits() > 0 && other.fits());
  }

  // Whether the fault may count, though another launch suits the kernel better.
  bool Outweighs(const LaunchTrial& trial, const TrialFault& fault) const {
    const LaunchTrial& best = *trials_.front();
    const Steering& steering = kernel_.steering();
    if (trial.misfits() == 0) return true;
    // No data excuses a register or a counter that starts unset.
    const bool is_start =
        fault.fault.rule == Rule::kUnsetRegister ||
        (fault.symptom == Symptom::kUnset && kernel_.program().op(fault.fault.instruction).Has(Trait::kAtomic));
    if (steering.follows_indices && (best.fits() || (steering.places_by_data && !is_start))) return false;
    // A shape that was too long to run to its end may be the one that fits.
    const auto may_fit = [&](const LaunchTrial* other) {
      return other->is_too_long && other->misfits() == 0 && other->launch.shape != trial.launch.shape;
    };
    if (!best.fits() && std::ranges::any_of(trials_, may_fit)) return false;
    if (&trial == &best) return true;
    if (!best.fits())
      return trial.is_finished && !trial.overflows() && (best.overflows() || trial.misfits() <= best.misfits());
    if (trial.launch.shape == best.launch.shape)
      return fault.is_misfit() && (!best.passes_data || best.reading_unset.contains(fault.fault.instruction));
    if (trial.launch.scalars != best.launch.scalars || trial.launch.data != best.launch.data) return false;
    if (!trial.Has(Symptom::kOverrun)) return trial.lds_touched > best.lds_touched;
    return &trial == first_overrun_ && fault.symptom == Symptom::kOverrun && !trial.launch.has_all_lds &&
           !NearsEnd(best);
  }

  TrialVerdict Verdict() const {
    for (const LaunchTrial* trial : trials_) {
      // Where no launch ends, a race that has shown by then still counts.
      if (!trial->is_conclusive() && (trials_.front()->is_conclusive() || trial->misfits() > 0)) continue;
      TrialVerdict verdict = {trial, {}};
      for (const TrialFault& fault : trial->faults) {
        const auto clears = [&](const LaunchTrial* other) { return Clears(*other, *trial, fault); };
        if (Outweighs(*trial, fault) && std::ranges::none_of(trials_, clears)) verdict.faults.push_back(fault);
      }
      if (!verdict.faults.empty()) return verdict;
    }
    const auto is_clean = [](const LaunchTrial* trial) { return trial->is_finished && trial->faults.empty(); };
    const auto clean = std::ranges::find_if(trials_, is_clean);
    return {clean == trials_.end() ? nullptr : *clean, {}};
  }

  const TrialKernel& kernel_;
  TrialRunner& runner_;
  std::vector<const LaunchTrial*> trials_;  // The best first.
  // A launch fits, and what stands is a race or the like. Other arguments or data would not clear that.
  bool has_only_disorder_ = false;
  bool has_tried_usual_shapes_ = false;
  int shapes_after_fit_ = 0;
  const LaunchTrial* first_overrun_ = nullptr;
};

}  // namespace

bool IsSetting(const TrialKernel& kernel, size_t parameter, const MadeUpNumber& number) {
  const ParameterRole& role = kernel.steering().roles[parameter];
  return number.unit != MadeUpNumber::Unit::kFloat &&
         (role.places_in_lds || (role.decides_control && !role.bounds_grid));
}

TrialVerdict FitLaunch(const TrialKernel& kernel, TrialRunner& runner) { return LaunchFitter(kernel, runner).Run(); }

}  // namespace wavecnt::inline driver
