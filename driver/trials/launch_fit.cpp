#include "driver/trials/launch_fit.h"

#include <algorithm>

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
  LaunchFitter(const TrialKernel& kernel, TrialRunner& runner) : kernel_(kernel), runner_(runner), judge_(kernel) {}

  TrialVerdict Run() {
    const MadeUpLaunch first = kernel_.FirstLaunch();
    // Each step starts from the best so far, since a wrong shape and a wrong argument show the same symptoms.
    const bool is_settled = Settles(first) || TryRoomForEachThread() || VaryInputs(first) || PassGuards() ||
                            VaryShape(Best()) || VaryShape(first) || VaryInputs(Best()) || VaryShape(Best()) ||
                            VaryEachScalar() || VaryShape(Best()) || TryRoomForEachThread();
    // A launch that was never tried might have cleared any fault.
    if (!is_settled && !has_only_disorder_ && runner_.is_spent() && !has_tried_usual_shapes_) return {};
    return judge_.Verdict();
  }

 private:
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
    if (trial == nullptr || !judge_.Admit(*trial)) return false;
    has_only_disorder_ = false;
    if (!judge_.best()->fits() || (!judge_.best()->passes_data && kernel_.uses_lds())) return false;
    const std::vector<TrialFault> faults = judge_.Verdict().faults;
    has_only_disorder_ = std::ranges::none_of(faults, &TrialFault::is_misfit);
    return std::ranges::all_of(faults, [](const TrialFault& fault) { return fault.symptom == Symptom::kLaneRange; });
  }

  MadeUpLaunch Best() const {
    MadeUpLaunch best = judge_.best() == nullptr ? kernel_.FirstLaunch() : judge_.best()->launch;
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
        if (!kernel_.uses_lds() || judge_.best() == nullptr || !judge_.best()->reached.empty() ||
            !judge_.best()->faults.empty())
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
      if (has_only_disorder_ && judge_.FillsLds(*judge_.best()) && ++shapes_after_fit_ > kShapesAfterFit) return false;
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

  const TrialKernel& kernel_;
  TrialRunner& runner_;
  TrialJudge judge_;
  // A launch fits, and what stands is a race or the like. Other arguments or data would not clear that.
  bool has_only_disorder_ = false;
  bool has_tried_usual_shapes_ = false;
  int shapes_after_fit_ = 0;
};

}  // namespace

bool IsSetting(const TrialKernel& kernel, size_t parameter, const MadeUpNumber& number) {
  const ParameterRole& role = kernel.steering().roles[parameter];
  return number.unit != MadeUpNumber::Unit::kFloat &&
         (role.places_in_lds || (role.decides_control && !role.bounds_grid));
}

TrialVerdict FitLaunch(const TrialKernel& kernel, TrialRunner& runner) { return LaunchFitter(kernel, runner).Run(); }

}  // namespace wavecnt::inline driver
