// Units that idle at the end of a launch: after a last round that is part full, or beside a long workgroup.
#include <fmt/core.h>

#include "driver/advice/advisers.h"
#include "reports/headline.h"

namespace wavecnt::inline driver {

namespace {

// The launch has timed its longest workgroup alone and in a full unit, which gives the time of even ones too.
AdviceReport AdviseOnImbalance(const Study& study, const LaunchSummary& launch, const Imbalance& imbalance) {
  const double saved = static_cast<double>(launch.cycles - imbalance.cycles_if_even) / launch.clock_mhz;
  return study.Advised(AdviceKind::kTail,
                       TailSentence(launch) + " Split the long ones, so that all have the same work.",
                       100 * saved / launch.microseconds, {});
}

// The trial runs only the full rounds, and gives each of their workgroups its share of the last round's work.
std::optional<AdviceReport> AdviseOnLastRound(const Study& study, const LaunchSummary& launch) {
  // Within one round, it is the units with a workgroup more that make the others wait.
  const bool has_rounds = launch.rounds > 1;
  const int64_t step = launch.units * (has_rounds ? study.report.occupancy->workgroups : 1);
  const int64_t over = launch.workgroups % step;
  const int64_t even = launch.workgroups - over;
  const double empty_percent = 100.0 * static_cast<double>(step - over) / static_cast<double>(even + step);
  if (over == 0 || even == 0 || empty_percent < kLeastRoom) return std::nullopt;
  // The workgroups of a short round already share all of the device's bandwidth.
  if (study.RoomLeftBy({Pipe::kMall, Pipe::kDram}) < kLeastRoom) return std::nullopt;

  return study.Advised(
      AdviceKind::kTail,
      fmt::format("{} Share the work among a multiple of {} workgroups: {} that each do {:.3g}% more, for example.",
                  TailSentence(launch), step, even, 100.0 * static_cast<double>(over) / static_cast<double>(even)),
      study.GainOf({.grid_workgroups = even}), {});
}

}  // namespace

std::optional<AdviceReport> AdviseOnTail(const Study& study) {
  const std::optional<LaunchSummary>& launch = study.report.launch;
  if (!launch || !study.report.occupancy) return std::nullopt;
  return launch->imbalance ? AdviseOnImbalance(study, *launch, *launch->imbalance) : AdviseOnLastRound(study, *launch);
}

}  // namespace wavecnt::inline driver
