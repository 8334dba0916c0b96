#include "driver/hand_offs/hand_off_trials.h"

#include <algorithm>

#include "driver/trials/likely_shapes.h"
#include "driver/trials/trial_limits.h"
#include "emulator/hand_offs/hand_off_census.h"

namespace wavecnt::inline driver {
namespace {

constexpr uint32_t kWorkgroups = 2;
constexpr double kFewSteps = 4;
// A stated grid up to this size is run as it is.
constexpr uint64_t kLargestRunGrid = 64;

struct HandOffRun {
  std::vector<RunFault> faults;
  HandOffCensus census;
  bool is_finished = false;
};

class HandOffTrials {
 public:
  HandOffTrials(LoadedProgram& loaded, const TrialKernel& kernel, const HandOffShape& shape)
      : loaded_(loaded),
        kernel_(kernel),
        program_(kernel.program()),
        steering_(kernel.steering()),
        shape_(shape),
        weight_(program_, kernel.code()) {}

  HandOffVerdict Run() && {
    for (const MadeUpLaunch& launch : Launches()) {
      if (work_left_ <= 0) break;
      HandOffRun run = RunOnce(launch);
      NoteDecisions(run);
      std::erase_if(run.faults, [&](const RunFault& fault) { return !Stands(fault, launch, run); });
      if (!run.faults.empty()) {
        verdict_.faults = std::move(run.faults);
        verdict_.launch = launch;
        break;
      }
      const auto is_decided = [&](uint32_t signal) { return verdict_.decided.contains(signal); };
      const bool has_met = shape_.signalled == 0 || !verdict_.handed.empty();
      if (run.is_finished && has_met && std::ranges::all_of(shape_.signals, is_decided)) break;
    }
    return std::move(verdict_);
  }

 private:
  using Unit = MadeUpNumber::Unit;

  std::vector<GridPoint> Grids() const {
    const GridPoint stated = kernel_.FirstLaunch().grid;
    if (kernel_.is_grid_stated() && uint64_t{stated[0]} * stated[1] * stated[2] <= kLargestRunGrid) return {stated};
    const bool has_signals = shape_.signalled != 0;
    if (!steering_.uses_workgroup && !has_signals) return {{1, 1, 1}};
    std::vector<GridPoint> grids = {{kWorkgroups, 1, 1}};
    // The splits of a sum often lie along another side than its tiles.
    const auto& ids = kernel_.function().descriptor->workgroup_ids;
    if (has_signals && ids[1]) grids.push_back({1, kWorkgroups, 1});
    if (has_signals && ids[2]) grids.push_back({1, 1, kWorkgroups});
    return grids;
  }

  // The argument that says how many workgroups there are must agree with the grid, or none is ever the last.
  std::vector<MadeUpLaunch> Launches() const {
    MadeUpLaunch first = kernel_.FirstLaunch();
    for (auto& [index, data] : first.data) {
      if ((steering_.roles[index].pointers & shape_.signalled) != 0) data = MadeUpData::kZeros;
    }
    std::vector<MadeUpLaunch> launches;
    const auto add = [&](const GridPoint& grid, double count, const auto& takes_count) {
      MadeUpLaunch launch = first;
      launch.grid = grid;
      for (auto& [index, number] : launch.scalars) {
        if (number.unit != Unit::kFloat && takes_count(steering_.roles[index])) number = {count, Unit::kOne};
      }
      if (std::ranges::count(launches, launch) == 0) launches.push_back(std::move(launch));
    };
    const auto is_awaited = [](const ParameterRole& role) { return role.bounds_data; };
    const auto is_count = [](const ParameterRole& role) { return role.decides_control && !role.bounds_grid; };
    if (shape_.signalled == 0) {
      add(Grids().front(), kFewSteps,
          [&](const ParameterRole& role) { return is_count(role) && !role.bounds_threads; });
      return launches;
    }
    for (const GridPoint& grid : Grids()) add(grid, grid[0] * grid[1] * grid[2], is_awaited);
    for (const GridPoint& grid : Grids()) {
      const double count = grid[0] * grid[1] * grid[2];
      add(grid, count, is_count);
      add(grid, count, [](const ParameterRole& role) { return role.matters(); });
      add(grid, count - 1, is_awaited);
    }
    return launches;
  }

  HandOffRun RunOnce(const MadeUpLaunch& launch) {
    HandOffRun run;
    RunRequest request;
    request.launch = kernel_.Realise(launch);
    request.launch.sample.clear();
    for (const auto& [index, data] : launch.data) {
      if ((steering_.roles[index].pointers & shape_.written) != 0)
        request.launch.made_up->written_offsets.push_back(kernel_.parameters()[index].offset);
    }
    request.launch.hand_offs = &run.census;
    request.rules = kHandOffRules;
    const int wave_size = program_.target.wave_size;
    const int64_t waves = (ThreadsOf(launch.shape) + wave_size - 1) / wave_size;
    const int64_t workgroups = int64_t{launch.grid[0]} * launch.grid[1] * launch.grid[2];
    const int64_t affordable = std::max<int64_t>(work_left_, 1) * weight_.instructions / weight_.work / workgroups + 1;
    request.max_instructions =
        static_cast<uint64_t>(std::min(affordable, waves * TrialLimits::InstructionsOfHandOff(weight_)));
    RunOutcome outcome = RunKernel(loaded_, kernel_.function(), request);
    work_left_ -= InstructionsCharged(request, outcome) * weight_.work / weight_.instructions +
                  workgroups * waves * TrialLimits::kStartOfWave;
    run.is_finished = outcome.is_finished;
    std::ranges::copy_if(outcome.faults, std::back_inserter(run.faults),
                         [](const RunFault& fault) { return kHandOffRules.Has(fault.rule); });
    return run;
  }

  void NoteDecisions(const HandOffRun& run) {
    bool has_handed = false;
    for (const auto& [pair, meetings] : run.census.by_pair()) {
      const bool is_data = std::ranges::binary_search(shape_.data_writes, pair.earlier) && !meetings.as_flag &&
                           ReadsGlobalMemory(program_.op(pair.later));
      if (!is_data || !meetings.is_ordered || !meetings.crosses_workgroups) continue;
      has_handed = true;
      verdict_.handed.insert(pair.earlier);
    }
    for (const auto& [pair, meetings] : run.census.by_pair()) {
      const bool is_own =
          !meetings.crosses_workgroups && run.is_finished && std::ranges::binary_search(shape_.polls, pair.later);
      if (meetings.as_flag && (has_handed || is_own)) verdict_.decided.insert(pair.later);
    }
  }

  AccessSteering AccessAt(uint32_t at) const {
    const auto found = steering_.accesses.find(at);
    return found == steering_.accesses.end() ? AccessSteering{.by_data = true} : found->second;
  }

  // Waves that run one store at one address, though the address is made from their ids, were launched too closely.
  bool OverlapsByLaunch(const HandOffRun& run, uint32_t write) const {
    const auto found = run.census.by_pair().find({write, write});
    if (found == run.census.by_pair().end()) return false;
    const AccessSteering access = AccessAt(write);
    return found->second.crosses_workgroups ? access.by_workgroup : access.by_thread || !kernel_.is_shape_stated();
  }

  // Longer strides move accesses apart, unless they are meant to meet.
  std::vector<MadeUpLaunch> LaunchesApart(const RunFault& fault, const MadeUpLaunch& launch) const {
    std::vector<MadeUpLaunch> others;
    const AccessSteering earlier = AccessAt(fault.producer);
    const AccessSteering later = AccessAt(fault.instruction);
    std::vector<size_t> placing;
    for (const auto& [index, number] : launch.scalars) {
      if (number.unit != Unit::kFloat && ((earlier.scalars | later.scalars) & steering_.roles[index].scalars) != 0)
        placing.push_back(index);
    }
    for (int turn = 0; turn < 2 && !placing.empty(); ++turn) {
      MadeUpLaunch& other = others.emplace_back(launch);
      double stride = 1;
      for (const size_t index : placing) {
        const bool is_bound = steering_.roles[index].matters();
        stride *= is_bound ? 1 : 17;
        other.scalars[index] = is_bound ? MadeUpNumber{turn == 0 ? 2.0 : 4.0, Unit::kSpan}
                                        : MadeUpNumber{std::min(stride, 4913.0), Unit::kSpan};
      }
      std::ranges::reverse(placing);
    }
    return others;
  }

  bool PersistsApart(const RunFault& fault, const MadeUpLaunch& launch) {
    return std::ranges::all_of(LaunchesApart(fault, launch), [&](const MadeUpLaunch& other) {
      if (work_left_ <= 0) return false;
      const HandOffRun run = RunOnce(other);
      return run.census.by_pair().contains({fault.producer, fault.instruction}) ||
             run.census.by_pair().contains({fault.instruction, fault.producer});
    });
  }

  bool Stands(const RunFault& fault, const MadeUpLaunch& launch, const HandOffRun& run) {
    const Links missing = fault.links.missing;
    if (fault.rule == Rule::kStalePoll) return true;
    if (missing.Has(Link::kScope))
      return (AccessAt(fault.instruction).pointers & shape_.signalled) != 0 || PersistsApart(fault, launch);
    const bool is_read_later = ReadsGlobalMemory(program_.op(fault.instruction));
    const bool is_by_data = AccessAt(fault.instruction).by_data || AccessAt(fault.producer).by_data;
    if (!missing.Has(Link::kOrder) && fault.links.crosses_workgroups && !shape_.signals.empty()) return true;
    const uint32_t write = is_read_later ? fault.producer : fault.instruction;
    const uint32_t other = is_read_later ? fault.instruction : fault.producer;
    const auto met = run.census.by_pair().find({fault.producer, fault.instruction});
    const bool is_common = met != run.census.by_pair().end() && met->second.crosses_workgroups &&
                           IsCommonStore(program_.op(write), AccessAt(write), steering_);
    const bool are_stores =
        program_.op(write).Has(Trait::kStore) && program_.op(other).Has(Trait::kStore) && !is_common;
    // Which of two stores stands is often of no concern, and what data selects has rules that nothing here knows.
    if (is_by_data || are_stores || (missing.Has(Link::kOrder) && fault.evidence != Evidence::kEstablished))
      return false;
    if (missing.Has(Link::kOrder) && program_.op(write).Has(Trait::kStore) && OverlapsByLaunch(run, write))
      return false;
    return PersistsApart(fault, launch);
  }

  LoadedProgram& loaded_;
  const TrialKernel& kernel_;
  const Program& program_;
  const Steering& steering_;
  const HandOffShape& shape_;
  CodeWeight weight_;
  int64_t work_left_ = TrialLimits::ForHandOffs(!shape_.signals.empty() && !steering_.follows_indices);
  HandOffVerdict verdict_;
};

}  // namespace

HandOffVerdict TryHandOffs(LoadedProgram& loaded, const TrialKernel& kernel, const HandOffShape& shape) {
  return HandOffTrials(loaded, kernel, shape).Run();
}

}  // namespace wavecnt::inline driver
