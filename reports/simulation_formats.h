// Stall reports as text, as JSON and as a trace.
#pragma once

#include <string>
#include <vector>

#include "reports/kernel_report.h"
#include "reports/render_simulation.h"

namespace wavecnt::inline reports {

// As those of Triton's cache are. Each then has its path in the report.
inline bool AreFromSeveralFiles(const std::vector<KernelReport>& kernels) {
  return kernels.front().path != kernels.back().path;
}

// With `all_lines` it lists every line that ran, and not only those that stall most.
std::string SimulationText(const std::vector<KernelReport>& kernels, const DiffReport* diff,
                           const SimulationStyle& style);
std::string SimulationJson(const std::vector<KernelReport>& kernels, const DiffReport* diff, bool is_summary);

// The kernels' timelines, as the trace-event JSON that Perfetto reads.
std::string SimulationPerfetto(const std::vector<KernelReport>& kernels);

}  // namespace wavecnt::inline reports
