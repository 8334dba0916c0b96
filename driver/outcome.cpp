#include "driver/outcome.h"

#include <algorithm>

namespace wavecnt {

std::optional<Severity> FindFailingSeverity(std::string_view name) {
  for (const Severity severity : {Severity::kPerf, Severity::kWarning, Severity::kError}) {
    if (SeverityName(severity) == name) return severity;
  }
  return std::nullopt;
}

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
  const auto is_faulty = [](const KernelReport& kernel) { return !kernel.stale.empty() || !kernel.stopped.empty(); };
  if (std::ranges::any_of(kernels, is_faulty)) return Exit::kFault;
  return std::ranges::any_of(kernels, &KernelReport::met_unchecked) ? Exit::kUnchecked : Exit::kClean;
}

bool SelectsNothing(const std::vector<FileReport>& files) {
  return !files.empty() && std::ranges::all_of(files, [](const FileReport& file) { return file.functions == 0; });
}

}  // namespace wavecnt
