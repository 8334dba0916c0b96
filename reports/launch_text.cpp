#include "reports/launch_text.h"

#include <fmt/format.h>

namespace wavecnt::inline reports {

std::vector<std::string> LaunchLines(const KernelReport& kernel) {
  if (!kernel.launch || !kernel.occupancy) return {};
  const LaunchSummary& launch = *kernel.launch;
  const OccupancySummary& occupancy = *kernel.occupancy;
  const auto plural = [](double count) { return count == 1 ? "" : "s"; };
  std::vector<std::string> lines = {
      fmt::format("{:.2f} us on {} at {:.0f} MHz, {:.2f} TFLOP/s", launch.microseconds, launch.device, launch.clock_mhz,
                  launch.flops / launch.microseconds / 1e6),
      fmt::format("{} workgroup{} in {}; each of {} units holds {}, or {:g} wave{} a SIMD, limited by {}",
                  launch.workgroups, plural(static_cast<double>(launch.workgroups)),
                  launch.rounds <= 1 ? "one round" : fmt::format("{:.2f} rounds", launch.rounds), launch.units,
                  occupancy.workgroups, occupancy.waves_per_simd, plural(occupancy.waves_per_simd), occupancy.limit)};
  std::vector<std::string> rates;
  const auto add = [&](std::string_view level, double bytes) {
    if (bytes > 0) rates.push_back(fmt::format("{} {:.0f}", level, bytes / launch.microseconds / 1e3));
  };
  add("lds", launch.lds_bytes);
  for (const MemoryLevel level : kCountedLevels) add(MemoryLevelName(level), launch.bytes[Index(level)]);
  if (!rates.empty()) lines.push_back(fmt::format("GB/s: {}", fmt::join(rates, ", ")));
  if (launch.sampled < 1) {
    lines.push_back(fmt::format("{} cycles in all; the other counts are of the {:.3g}% of one unit's work that was run",
                                launch.cycles, 100 * launch.sampled));
  }
  return lines;
}

}  // namespace wavecnt::inline reports
