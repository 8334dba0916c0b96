#include "driver/trials/launch_variants.h"

#include <algorithm>

#include "driver/trials/likely_shapes.h"

namespace wavecnt::inline driver {
namespace {

class LaunchVarier {
 public:
  LaunchVarier(const TrialKernel& kernel, TrialRunner& runner, const LaunchTrial& fitting)
      : kernel_(kernel), runner_(runner), fitting_(&fitting) {
    for (const Block& block : kernel.code().blocks) {
      for (uint32_t at = block.begin; at < block.end; ++at) {
        if (kernel.program().op(at).Has(Trait::kTouchesLds) && !fitting.reached.contains(at)) unreached_.insert(at);
      }
    }
  }

  TrialVerdict Run(bool seeks_races) {
    const bool is_shown = TryLargerSettings() || TryOtherWorkgroups() || TryEdge() || TryShortRows() ||
                          (seeks_races && (TryLongerLoops() || TryMixedData() || TryOtherBranches() || TryTwoWaves()));
    return is_shown ? std::move(verdict_) : TrialVerdict();
  }

 private:
  // A misfit is the kernel's fault only if it must cope with the change. Otherwise the launch is passed over.
  bool Shows(const MadeUpLaunch& launch, bool must_cope = false) {
    const LaunchTrial* trial = launch == fitting_->launch ? nullptr : runner_.Try(launch);
    if (trial == nullptr || !trial->is_conclusive() ||
        (!trial->fits() && (!must_cope || kernel_.steering().follows_indices)))
      return false;
    for (const uint32_t at : trial->reached) unreached_.erase(at);
    verdict_ = {trial, trial->faults};
    return !trial->faults.empty();
  }

  bool TryOtherWorkgroups() {
    if (!kernel_.steering().by_workgroup || kernel_.is_grid_stated()) return false;
    MadeUpLaunch launch = fitting_->launch;
    launch.grid = {2, launch.shape[1] > 1 ? 2U : 1U, 1};
    return Shows(launch, !kernel_.steering().places_by_workgroup);
  }

  // A kernel that tests a length against its place in the grid must cope with one that ends inside a workgroup.
  bool TryEdge() {
    MadeUpLaunch launch = fitting_->launch;
    for (auto& [index, number] : launch.scalars) {
      if (!kernel_.steering().roles[index].bounds_grid || IsSetting(kernel_, index, number)) continue;
      if (number.unit != MadeUpNumber::Unit::kSpan) return false;
      number = {launch.shape[0] >= 64 ? 0.625 : launch.shape[0] >= 32 ? 0.75 : 0.5, MadeUpNumber::Unit::kRow};
    }
    return Shows(launch, true);
  }

  // So must one that takes a length of twice its threads, and keeps no array of that length.
  bool TryShortRows() {
    return std::ranges::any_of(fitting_->launch.scalars, [&](const auto& scalar) {
      const auto& [index, number] = scalar;
      MadeUpLaunch launch = fitting_->launch;
      launch.scalars[index] = {0.5, MadeUpNumber::Unit::kRow};
      return kernel_.steering().roles[index].bounds_threads && !kernel_.steering().roles[index].places_in_lds &&
             IsSetting(kernel_, index, number) && number.unit != MadeUpNumber::Unit::kOne && Shows(launch, true);
    });
  }

  // Those that fit are kept for the other variants.
  bool TryLargerSettings() {
    for (const auto& [index, number] : fitting_->launch.scalars) {
      if (number.unit == MadeUpNumber::Unit::kSpan || !IsSetting(kernel_, index, number)) continue;
      const ParameterRole& role = kernel_.steering().roles[index];
      if (fitting_->rewrites && !role.places_in_lds && !role.bounds_threads) continue;
      MadeUpLaunch launch = fitting_->launch;
      launch.scalars[index] = {2, MadeUpNumber::Unit::kSpan};
      if (Shows(launch)) return true;
      const LaunchTrial* trial = runner_.Try(launch);
      if (trial != nullptr && trial->fits() && trial->reached.size() >= fitting_->reached.size()) fitting_ = trial;
    }
    return false;
  }

  bool TryLongerLoops() {
    MadeUpLaunch launch = fitting_->launch;
    for (auto& [index, number] : launch.scalars) {
      if (number.unit == MadeUpNumber::Unit::kSpan && kernel_.steering().roles[index].matters()) number.count *= 4;
    }
    return fitting_->instructions < int64_t{fitting_->waves} * TrialLimits::kShortWave && Shows(launch);
  }

  bool TryMixedData() {
    MadeUpLaunch launch = fitting_->launch;
    for (auto& [index, kind] : launch.data) kind = kind == MadeUpData::kFloats ? MadeUpData::kMixed : kind;
    return kernel_.steering().by_data && Shows(launch);
  }

  // A branch may also lead round a barrier, so a flag is turned even if every access has been reached.
  bool TryOtherBranches() {
    for (const auto& [index, number] : fitting_->launch.scalars) {
      const ParameterRole& role = kernel_.steering().roles[index];
      if (!role.decides_control || role.bounds_grid) continue;
      size_t tried = 0;
      for (const MadeUpNumber& value : kernel_.ValuesForBranches(index)) {
        if (unreached_.empty() && (role.compared_with.empty() || tried++ == 2)) break;
        MadeUpLaunch launch = fitting_->launch;
        launch.scalars[index] = value;
        if (Shows(launch)) return true;
      }
    }
    return false;
  }

  // Code that was written for waves of 64 may leave out the barriers of a workgroup of that size.
  bool TryTwoWaves() {
    MadeUpLaunch launch = fitting_->launch;
    launch.shape[0] = 2 * kernel_.program().target.wave_size;
    const bool is_allowed = !kernel_.is_shape_stated() && kernel_.steering().reads_shape && kernel_.authors_limit();
    return is_allowed && ThreadsOf(launch.shape) == launch.shape[0] && fitting_->waves > 2 && Shows(launch);
  }

  const TrialKernel& kernel_;
  TrialRunner& runner_;
  const LaunchTrial* fitting_;
  std::set<uint32_t> unreached_;
  TrialVerdict verdict_;
};

}  // namespace

TrialVerdict VaryLaunch(const TrialKernel& kernel, TrialRunner& runner, const LaunchTrial& fitting, bool seeks_races) {
  return LaunchVarier(kernel, runner, fitting).Run(seeks_races);
}

}  // namespace wavecnt::inline driver
