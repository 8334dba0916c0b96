// Says in a few sentences what limits a kernel.
#pragma once

#include <string>

#include "reports/kernel_report.h"

namespace wavecnt::inline reports {

// First the causes that could be removed, the costliest first; then the busiest pipe, or else the largest stall.
// It uses the report's advice, if it has any.
std::string Headline(const KernelReport& report);

// Why units idle at the end of the launch, if they do.
std::string TailSentence(const LaunchSummary& launch);

}  // namespace wavecnt::inline reports
