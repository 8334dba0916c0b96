#include "driver/outcome.h"

#include <algorithm>

namespace wavecnt::inline driver {

Exit ExitFor(const std::vector<FileReport>& files, Severity fail_on) {
  Exit exit = Exit::kClean;
  for (const FileReport& file : files) {
    for (const ReportedFinding& finding : file.findings) {
      if (finding.severity >= fail_on) return Exit::kFault;
      if (finding.rule == Rule::kUnchecked) exit = Exit::kUnchecked;
    }
  }
  return exit;
}

Exit ExitFor(const std::vector<KernelReport>& kernels) {
  const auto is_faulty = [](const KernelReport& kernel) {
    return !kernel.stale.empty() || !kernel.stopped.empty() || !kernel.failure.empty();
  };
  if (std::ranges::any_of(kernels, is_faulty)) return Exit::kFault;
  return std::ranges::any_of(kernels, &KernelReport::met_unchecked) ? Exit::kUnchecked : Exit::kClean;
}

}  // namespace wavecnt::inline driver
