// The advice for a kernel, as the text report shows it.
#pragma once

#include <string>

#include "reports/kernel_report.h"

namespace wavecnt::inline reports {

// Whole lines. Empty if no change was tried.
std::string AdviceText(const KernelReport& kernel, bool colour);

}  // namespace wavecnt::inline reports
