#include "reports/render_simulation.h"

#include <fmt/core.h>

#include <algorithm>

#include "reports/page/page.h"
#include "reports/simulation_formats.h"
#include "support/printable.h"

namespace wavecnt::inline reports {

absl::StatusOr<std::string> RenderSimulation(const SimulateReport& report, const DiffReport* diff,
                                             const SimulationStyle& style) {
  if (style.format == "text") return SimulationText(report.kernels, diff, style);
  if (style.format == "json") return WithControlsEscaped(SimulationJson(report.kernels, diff, style.is_summary));
  if (style.format != "html" && style.format != "perfetto")
    return absl::InvalidArgumentError(fmt::format("no format is named '{}'", style.format));
  const bool lacks_timeline = std::ranges::any_of(
      report.kernels, [](const KernelReport& kernel) { return kernel.timeline.activities.empty(); });
  if (lacks_timeline || (style.format == "html" && report.code_views.empty()))
    return absl::FailedPreconditionError(fmt::format("the run did not record what {} shows", style.format));
  return WithControlsEscaped(style.format == "html" ? SimulationPage(report, diff)
                                                    : SimulationPerfetto(report.kernels));
}

}  // namespace wavecnt::inline reports
