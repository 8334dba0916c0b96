#include "driver/trials/launch_variants.h"

#include <algorithm>
#include <tuple>

#include "driver/trials/likely_shapes.h"

namespace wavecnt::inline driver {
namespace {

class LaunchVarier {
 public:
  LaunchVarier(const TrialKernel& kernel, TrialRunner& runner, const LaunchTrial& fitting)
      : kernel_(kernel), roles_(kernel.steering().roles), runner_(runner), fitting_(&fitting) {
    for (const Block& block : kernel.code().blocks) {
      for (uint32_t at = block.begin; at < block.end; ++at) {
        if (kernel.program().op(at).Has(Trait::kTouchesLds) && !fitting.reached.contains(at)) unreached_.insert(at);
      }
    }
  }

  TrialVerdict Run(bool seeks_races) {
    const bool is_shown = TryForOutput() || TryLargerSettings() || TryOtherWorkgroups() || TryEdges() ||
                          TryShortRows() ||
                          (seeks_races && (TryLongerLoops() || TryOtherData() || TryOtherBranches() || TryTwoWaves()));
    return is_shown ? std::move(verdict_) : TrialVerdict();
  }

 private:
  using Unit = MadeUpNumber::Unit;

  // A misfit is the kernel's fault only if it must cope with the change. Otherwise the launch is passed over, as is one
  // that packs its arrays more tightly.
  bool Shows(const MadeUpLaunch& launch, bool must_cope = false) {
    const LaunchTrial* trial = launch == fitting_->launch ? nullptr : runner_.Try(launch);
    if (trial == nullptr || (!trial->is_conclusive() && !trial->is_too_long)) return false;
    if (trial->misfits() > 0 && (!must_cope || kernel_.steering().follows_indices)) return false;
    // An edge or a workgroup that reaches much more of LDS says that the shape only seemed to fit.
    if (trial->misfits() > 0 && 4 * trial->lds_touched > 5 * fitting_->lds_touched) return false;
    if (trial->lds_touched < fitting_->lds_touched && LaysOutAnew(launch)) return false;
    for (const uint32_t at : trial->reached) unreached_.erase(at);
    verdict_ = {trial, trial->faults};
    return !trial->faults.empty();
  }

  bool LaysOutAnew(const MadeUpLaunch& launch) const {
    return std::ranges::any_of(launch.scalars, [&](const auto& scalar) {
      return roles_[scalar.first].places_in_lds && fitting_->launch.scalars.at(scalar.first) != scalar.second;
    });
  }

  MadeUpLaunch With(size_t parameter, MadeUpNumber number) const {
    MadeUpLaunch launch = fitting_->launch;
    launch.scalars[parameter] = number;
    return launch;
  }

  // The later variants start from a launch that fits and does more.
  bool Adopts(const MadeUpLaunch& launch) {
    const auto work = [](const LaunchTrial& trial) {
      return std::tuple(trial.has_output, trial.lds_touched, trial.instructions);
    };
    const LaunchTrial* trial = runner_.Try(launch);
    if (trial == nullptr || !trial->fits() || work(*trial) <= work(*fitting_)) return false;
    fitting_ = trial;
    return true;
  }

  // A doubtful value counts only once it is stored. A first index that lies past a length stores nothing.
  bool TryForOutput() {
    return std::ranges::any_of(fitting_->launch.scalars, [&](const auto& scalar) {
      if (fitting_->has_output || scalar.second.unit == Unit::kFloat || !roles_[scalar.first].matters() ||
          roles_[scalar.first].places_in_lds)
        return false;
      for (const MadeUpNumber& index : {MadeUpNumber{0.5, Unit::kRow}, MadeUpNumber{0}}) {
        const MadeUpLaunch launch = With(scalar.first, index);
        if (Shows(launch)) return true;
        if (Adopts(launch) && fitting_->has_output) break;
      }
      return false;
    });
  }

  // The last is for an exponent.
  bool TryLargerSettings() {
    for (const auto& [index, number] : fitting_->launch.scalars) {
      const ParameterRole& role = roles_[index];
      if (number.unit == Unit::kSpan || !IsSetting(kernel_, index, number)) continue;
      if (fitting_->rewrites && !role.places_in_lds && !role.bounds_threads) continue;
      for (const MadeUpNumber& larger :
           {MadeUpNumber{2, Unit::kSpan}, MadeUpNumber{0.75, Unit::kRow}, MadeUpNumber{10}}) {
        const MadeUpLaunch launch = With(index, larger);
        if (Shows(launch)) return true;
        if (Adopts(launch) || !(role.places_in_lds || role.bounds_threads)) break;
      }
    }
    return false;
  }

  bool TryOtherWorkgroups() {
    const Steering& steering = kernel_.steering();
    if (!(steering.by_workgroup || steering.by_grid) || kernel_.is_grid_stated()) return false;
    MadeUpLaunch launch = fitting_->launch;
    launch.grid = {2, launch.shape[1] > 1 ? 2U : 1U, 1};
    return Shows(launch, !steering.places_by_workgroup);
  }

  // A kernel that tests a length against its place in the grid must cope with one that ends inside a workgroup.
  bool TryEdges() {
    const int row = fitting_->launch.shape[0];
    const MadeUpNumber inside = {row >= 64 ? 0.625 : row >= 32 ? 0.75 : 0.5, Unit::kRow};
    MadeUpLaunch corner = fitting_->launch;
    std::vector<size_t> lengths;
    for (auto& [index, number] : corner.scalars) {
      if (!roles_[index].bounds_grid || IsSetting(kernel_, index, number) || number.unit != Unit::kSpan) continue;
      number = inside;
      lengths.push_back(index);
    }
    const auto shows_alone = [&](size_t index) { return Shows(With(index, inside), true); };
    return Shows(corner, true) || (fitting_->launch.shape[1] > 1 && std::ranges::any_of(lengths, shows_alone));
  }

  // So must one that tests a length against a thread's id, and keeps no array of that length.
  bool TryShortRows() {
    return std::ranges::any_of(fitting_->launch.scalars, [&](const auto& scalar) {
      const auto& [index, number] = scalar;
      return roles_[index].bounds_threads && !roles_[index].places_in_lds && IsSetting(kernel_, index, number) &&
             number.unit != Unit::kOne && Shows(With(index, {0.5, Unit::kRow}), true);
    });
  }

  bool TryLongerLoops() {
    MadeUpLaunch launch = fitting_->launch;
    for (auto& [index, number] : launch.scalars) {
      if (number.unit == Unit::kSpan && roles_[index].matters()) number.count *= 4;
    }
    return fitting_->instructions < int64_t{fitting_->waves} * TrialLimits::kShortWave && Shows(launch);
  }

  bool TryOtherData() {
    using enum MadeUpData;
    if (!kernel_.steering().by_data) return false;
    for (const auto& [from, to] :
         {std::pair(kFloats, kMixed), {kFloats, kIntegers}, {kFloats, kZeros}, {kIntegers, kFloats}}) {
      if (to != kMixed && (unreached_.empty() || (to == kFloats && kernel_.steering().follows_indices))) break;
      MadeUpLaunch launch = fitting_->launch;
      for (auto& [index, kind] : launch.data) kind = kind == from ? to : kind;
      if (Shows(launch)) return true;
    }
    return false;
  }

  // A branch may also lead round a barrier, so a flag is turned even if every access has been reached.
  bool TryOtherBranches() {
    for (const auto& [index, number] : fitting_->launch.scalars) {
      const ParameterRole& role = roles_[index];
      if (!role.decides_control || role.bounds_grid) continue;
      size_t tried = 0;
      for (const MadeUpNumber& value : kernel_.ValuesForBranches(index)) {
        if (unreached_.empty() && (role.compared_with.empty() || tried++ == 2)) break;
        if (Shows(With(index, value))) return true;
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
  const std::vector<ParameterRole>& roles_;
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
