// A simulation's report in each of its formats.
#pragma once

#include <absl/status/statusor.h>

#include <string>
#include <string_view>
#include <vector>

#include "reports/code_view.h"
#include "reports/kernel_report.h"

namespace wavecnt::inline reports {

struct DiffReport;

struct SimulateReport {
  std::vector<KernelReport> kernels;
  std::vector<CodeView> code_views;  // One for each program, if they were asked for.
  std::string issue_log;
  std::vector<std::string> notes;
};

struct SimulationStyle {
  std::string format = "text";  // Or "json", "html" or "perfetto".
  bool all_lines = false;       // These two are for text.
  bool colour = false;
  bool is_summary = false;  // Of text and JSON: with nothing that grows with the kernel's size.
};

// `diff` is from these kernels to another version of them, or null.
// It fails if the format is unknown, or if the run did not record what it shows.
absl::StatusOr<std::string> RenderSimulation(const SimulateReport& report, const DiffReport* diff,
                                             const SimulationStyle& style);

}  // namespace wavecnt::inline reports
