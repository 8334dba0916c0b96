#include "sim/whole_launch.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "sim/crowding.h"
#include "sim/lengths.h"
#include "sim/sharing_memo.h"
#include "sim/warmth.h"
#include "sim/what_if.h"
#include "sim/work.h"

namespace wavecnt::inline sim {
namespace {

// Rounds are run while they come to fewer instructions than this.
constexpr double kUsualSample = 600'000;
// A longer round is cut to this many.
constexpr double kLongestRound = 2'000'000;
constexpr int64_t kMostRounds = 24;

class LaunchTimer {
 public:
  LaunchTimer(RunContext context, Launch launch)
      : context_(std::move(context)), launch_(std::move(launch)), timing_(context_.timing) {
    grid_ = DealGrid(launch_, timing_, context_.options);
    const WhatIf* what_if = context_.options.what_if;
    const int64_t dealt =
        what_if != nullptr ? what_if->grid_workgroups.value_or(grid_.workgroups()) : grid_.workgroups();
    work_of_each_ = static_cast<double>(grid_.workgroups()) / static_cast<double>(dealt);
    full_rounds_ = dealt / grid_.per_round();
    left_over_ = dealt % grid_.per_round();
    last_on_unit_ = (left_over_ + grid_.units - 1) / grid_.units;
  }

  TimedLaunch Time() {
    const uint64_t limit = context_.options.max_instructions;
    PathContext counting = context_.paths;
    if (grid_.workgroups() <= grid_.per_round() && !context_.options.is_warm) counting.accesses = nullptr;
    const WorkgroupLengths& lengths = lengths_.emplace(context_.paths, grid_, context_.options);
    Work work = CountWork(counting, timing_, grid_.At(lengths.is_even() ? lengths.StandInFor(0) : lengths.longest()),
                          launch_.group_waves, limit);
    for (auto& [at, lines] : work.lines) lines /= UnitShare();
    work.other_lines /= UnitShare();
    const auto find_sharing = [&] { return FindSharing(context_.paths, timing_, grid_, work); };
    SharingMemo* memo = context_.options.sharing_memo;
    const Sharing sharing = memo != nullptr ? memo->For(grid_, find_sharing) : find_sharing();
    context_.surroundings.supplies = &sharing.supplies;
    CountCrowd(context_.paths, grid_, launch_.group_waves, context_.surroundings.crowd);
    const int64_t active = std::min(grid_.units, grid_.workgroups());
    context_.surroundings.own_room = UnitShare() * static_cast<double>(grid_.units) / static_cast<double>(active);
    context_.surroundings.room = context_.surroundings.own_room * std::max(sharing.units_per_line, 1.0);
    Warmth warmth;
    if (context_.options.is_warm && work.ends)
      warmth = FindWarmth(context_.paths, timing_, grid_, sharing, UnitShare(), launch_.group_waves, limit);
    context_.surroundings.warm_level = warmth.level;
    const double per_round = work.instructions * static_cast<double>(full_rounds_ > 0 ? grid_.resident : last_on_unit_);
    const double least_run =
        per_round + (full_rounds_ > 0 ? work.instructions * static_cast<double>(last_on_unit_) : 0);
    const bool may_cut = work.ends && static_cast<double>(limit) > longest_round_;
    TimedLaunch timed = !lengths.is_even()                      ? FromLongest(lengths, work)
                        : may_cut && least_run > longest_round_ ? FromStarts(work)
                                                                : FromRounds(per_round);
    if (!context_.paths.function.descriptor)
      timed.assumptions.emplace_back(
          "with no kernel descriptor, the workgroup's id is not known, so workgroups are alike and share no memory");
    if (lengths.cut_short_at() && context_.options.data.is_given())
      timed.assumptions.push_back(fmt::format(
          "only about {} workgroups were counted, and none of the others is far longer", *lengths.cut_short_at()));
    if (context_.options.is_warm && work.ends) timed.assumptions.push_back(warmth.Sentence());
    timed.summary.cycles = std::llround(static_cast<double>(timed.summary.cycles) * work_of_each_);
    Sum(timed);
    return timed;
  }

 private:
  // In CU mode a workgroup has half of what the timing model calls a unit.
  double UnitShare() const { return static_cast<double>(launch_.unit_simds) / static_cast<double>(timing_.simds); }
  int64_t OnUnit() const { return full_rounds_ * grid_.resident + last_on_unit_; }

  // Each round is seen from another unit, since a grid's first column need not be typical.
  void QueueRound(int64_t round) {
    const bool is_part = round == full_rounds_;
    const int64_t unit =
        is_part || round == 0
            ? 0
            : static_cast<int64_t>(Mix(static_cast<uint64_t>(round)) % static_cast<uint64_t>(grid_.units));
    const double bandwidth =
        is_part ? static_cast<double>(last_on_unit_ * grid_.units) / static_cast<double>(left_over_) : 1;
    for (int64_t place = 0; place < (is_part ? last_on_unit_ : grid_.resident); ++place) {
      const uint64_t space = context_.paths.function.descriptor ? 0 : launch_.queue.size();
      launch_.queue.push_back({grid_.At(lengths_->StandInFor(round * grid_.per_round() + place * grid_.units + unit)),
                               round == 0, bandwidth * UnitShare(), space});
    }
  }

  TimedLaunch FromRounds(double per_round) {
    const auto fitting = static_cast<int64_t>(usual_sample_ / std::max(per_round, 1.0));
    const int64_t rounds =
        std::min({full_rounds_, std::max<int64_t>(fitting, 2 * per_round <= longest_round_ ? 2 : 1), kMostRounds});
    for (int64_t round = 0; round < rounds; ++round)
      QueueRound(round * (full_rounds_ - 1) / std::max<int64_t>(rounds - 1, 1));
    QueueRound(full_rounds_);
    TimedLaunch timed = {ComputeUnit(context_, launch_).Run(context_.options.max_instructions), {}};
    timed.summary.cycles = timed.outcome.cycles;
    workgroups_run_ = static_cast<double>(launch_.queue.size());
    if (rounds == full_rounds_ || timed.outcome.stopped_at != kNowhere) return timed;
    // The first round starts cold, and the last may have the unit to itself.
    const auto end_of = [&](int64_t round) {
      return round == 0 ? 0 : timed.outcome.workgroup_ends[static_cast<size_t>(round * grid_.resident - 1)];
    };
    const int64_t first = rounds > 1 ? 1 : 0;
    const int64_t last = rounds > 3 ? rounds - 1 : rounds;
    timed.summary.cycles +=
        std::llround(static_cast<double>(end_of(last) - end_of(first)) / static_cast<double>(last - first) *
                     static_cast<double>(full_rounds_ - rounds));
    return timed;
  }

  // Empties the queue. Returns the cycles that it would take, at the pace that it has once it is warm.
  double RunStart(const Work& work, double most, ComputeUnit::Outcome& outcome) {
    outcome = ComputeUnit(context_, launch_).Run(static_cast<uint64_t>(most));
    const auto workgroups = static_cast<double>(std::exchange(launch_.queue, {}).size());
    if (std::exchange(outcome.stopped_at, kNowhere) == kNowhere) return static_cast<double>(outcome.cycles);
    const double rest = std::max(work.instructions * workgroups - most, 0.0);
    return static_cast<double>(outcome.cycles) +
           rest * static_cast<double>(outcome.cycles - outcome.warm) / (0.75 * most);
  }

  TimedLaunch FromStarts(const Work& work) {
    TimedLaunch timed;
    QueueRound(full_rounds_ > 2 ? 1 : 0);
    double cycles =
        RunStart(work, longest_round_, timed.outcome) * static_cast<double>(std::max<int64_t>(full_rounds_, 1));
    if (full_rounds_ > 0 && left_over_ > 0) {
      context_.listeners.clear();
      ComputeUnit::Outcome last;
      QueueRound(full_rounds_);
      cycles += RunStart(work, usual_sample_, last);
    }
    timed.summary.cycles = std::llround(cycles);
    workgroups_run_ = static_cast<double>(timed.outcome.instructions) / work.instructions;
    return timed;
  }

  void QueueCopies(int64_t number, int64_t copies, int64_t units_at_work, bool is_cold) {
    const double bandwidth = UnitShare() * static_cast<double>(grid_.units) / static_cast<double>(units_at_work);
    for (int64_t copy = 0; copy < copies; ++copy)
      launch_.queue.push_back({grid_.At(number), is_cold, bandwidth, static_cast<uint64_t>(copy)});
  }

  int64_t Together() const { return std::min(grid_.resident, OnUnit()); }
  void QueueFullUnit(int64_t number) {
    QueueCopies(number, Together(), std::min(grid_.units, grid_.workgroups()), full_rounds_ < 2);
  }

  // Not all of a workgroup's time grows with its length. A second one, of the median length, shows how much does.
  void SplitOffFixedCycles(const WorkgroupLengths& lengths, const Work& work, Pace& pace) {
    constexpr double kMostFixedShare = 0.99;
    const double longest = lengths.Of(lengths.longest());
    const double median = lengths.Of(lengths.median());
    if (2 * median > longest) return;
    ComputeUnit::Outcome outcome;
    QueueFullUnit(lengths.median());
    const double of_median = RunStart({.instructions = work.instructions * median / longest}, usual_sample_, outcome) /
                             static_cast<double>(Together());
    const double of_longest = pace.together * longest;
    const double fixed = of_median - (of_longest - of_median) / (longest - median) * median;
    pace.fixed_cycles = std::clamp(fixed, 0.0, kMostFixedShare * of_longest);
    pace.together = (of_longest - pace.fixed_cycles) / longest;
  }

  TimedLaunch FromLongest(const WorkgroupLengths& lengths, const Work& work) {
    const double longest = lengths.Of(lengths.longest());
    TimedLaunch timed;
    QueueFullUnit(lengths.longest());
    if (!work.ends) {
      timed.outcome = ComputeUnit(context_, launch_).Run(context_.options.max_instructions);
      return timed;
    }
    // The report is of the run that is more like the busiest unit's.
    const bool is_mostly_alone =
        lengths.total() < longest * static_cast<double>(std::min(grid_.units, grid_.workgroups())) / 2;
    const std::vector<Listener*> listeners = std::exchange(context_.listeners, {});
    ComputeUnit::Outcome in_full_unit;
    ComputeUnit::Outcome alone;
    Pace pace = {.least_cycles = static_cast<double>(launch_.group_waves * timing_.dispatch_gap) / UnitShare()};
    if (!is_mostly_alone) context_.listeners = listeners;
    pace.together = RunStart(work, longest_round_, in_full_unit) / (longest * static_cast<double>(Together()));
    context_.listeners = is_mostly_alone ? listeners : std::vector<Listener*>();
    QueueCopies(lengths.longest(), 1, 1, full_rounds_ < 2 || lengths.longest() < grid_.per_round());
    pace.alone = RunStart(work, usual_sample_, alone) / longest;
    context_.listeners.clear();
    SplitOffFixedCycles(lengths, work, pace);
    timed.outcome = std::move(is_mostly_alone ? alone : in_full_unit);
    timed.summary.cycles = std::llround(lengths.Cycles(pace));
    const double mean = lengths.total() / static_cast<double>(grid_.workgroups());
    const double in_full_units = (pace.fixed_cycles + mean * pace.together) * static_cast<double>(OnUnit());
    timed.summary.imbalance = {longest / mean, std::llround(std::max(in_full_units, mean * pace.alone))};
    workgroups_run_ = static_cast<double>(timed.outcome.instructions) / work.instructions * longest *
                      static_cast<double>(grid_.workgroups()) / lengths.total();
    timed.assumptions.push_back(fmt::format(
        "workgroups differ, from {:.0f} to {:.0f} instructions in their {} wave; the time is scaled "
        "from the longest of {} that were sampled, and the counts are of that one",
        lengths.least(), longest, context_.options.data.is_given() ? "longest" : "first", lengths.samples()));
    return timed;
  }

  void Sum(TimedLaunch& timed) const {
    LaunchSummary& summary = timed.summary;
    const ComputeUnit::Outcome& outcome = timed.outcome;
    summary.device = context_.options.device->name;
    summary.workgroups = grid_.workgroups();
    summary.units = grid_.units;
    summary.rounds = static_cast<double>(grid_.workgroups()) / static_cast<double>(grid_.per_round());
    summary.sampled = std::min(1.0, workgroups_run_ / static_cast<double>(OnUnit()));
    const double scale = static_cast<double>(grid_.workgroups()) / workgroups_run_;
    summary.flops = scale * outcome.flops;
    summary.lds_bytes = scale * outcome.lds_bytes;
    std::ranges::transform(outcome.bytes, summary.bytes.begin(), [&](double bytes) { return scale * bytes; });
    // The matrix pipes draw so much power that the clock falls with their use.
    const double matrix_use = scale * static_cast<double>(outcome.busy[Index(Pipe::kMatrix)]) /
                              (static_cast<double>(grid_.units * launch_.unit_simds) *
                               static_cast<double>(std::max<Cycle>(summary.cycles, 1)));
    const double drop = context_.options.clock_mhz
                            ? 0
                            : std::min(matrix_use, 1.0) * static_cast<double>(timing_.matrix_clock_drop) / 100;
    summary.clock_mhz = static_cast<double>(timing_.clock_mhz) * (1 - drop);
    summary.overhead_microseconds = static_cast<double>(timing_.launch_ns) / 1000 +
                                    static_cast<double>(outcome.final_writeback) / summary.clock_mhz;
    summary.microseconds = summary.overhead_microseconds + static_cast<double>(summary.cycles) / summary.clock_mhz;
  }

  RunContext context_;
  Launch launch_;
  const Timing& timing_;
  double usual_sample_ = kUsualSample * context_.options.sample_share;
  double longest_round_ = kLongestRound * context_.options.sample_share;
  DealtGrid grid_;
  std::optional<WorkgroupLengths> lengths_;
  double work_of_each_ = 1;  // More, where fewer workgroups are supposed to share the grid's.
  int64_t full_rounds_ = 0;
  int64_t left_over_ = 0;
  int64_t last_on_unit_ = 0;   // Of those, on the busiest unit.
  double workgroups_run_ = 1;  // In workgroups of the mean length.
};

}  // namespace

TimedLaunch TimeLaunch(RunContext context, Launch launch) {
  return LaunchTimer(std::move(context), std::move(launch)).Time();
}

}  // namespace wavecnt::inline sim
