// The trial runs only the full rounds, and gives each of their workgroups its share of the last round's work.
#include <fmt/core.h>

#include <cmath>

#include "driver/advice/advisers.h"

namespace wavecnt::inline driver {

std::optional<AdviceReport> AdviseOnTail(const Study& study) {
  if (!study.report.launch || !study.report.occupancy) return std::nullopt;
  const LaunchSummary& launch = *study.report.launch;
  // Within one round, it is the units with a workgroup more that make the others wait.
  const bool has_rounds = launch.rounds > 1;
  const int64_t step = launch.units * (has_rounds ? study.report.occupancy->workgroups : 1);
  const int64_t over = launch.workgroups % step;
  const int64_t even = launch.workgroups - over;
  const double empty_percent = 100.0 * static_cast<double>(step - over) / static_cast<double>(even + step);
  if (over == 0 || even == 0 || empty_percent < kLeastRoom) return std::nullopt;
  // The workgroups of a short round already share all of the device's bandwidth.
  if (study.RoomLeftBy({Pipe::kMall, Pipe::kDram}) < kLeastRoom) return std::nullopt;

  const std::string fault =
      has_rounds ? fmt::format("The last of {} rounds is only {:.0f}% full.", even / step + 1,
                               100.0 * static_cast<double>(over) / static_cast<double>(step))
                 : fmt::format("{} of {} units get a workgroup more than the others.", over, launch.units);
  return study.Advised(
      AdviceKind::kTail,
      fmt::format("{} Share the work among a multiple of {} workgroups: {} that each do {:.3g}% more, for example.",
                  fault, step, even, 100.0 * static_cast<double>(over) / static_cast<double>(even)),
      study.GainOf({.grid_workgroups = even}), {});
}

}  // namespace wavecnt::inline driver
