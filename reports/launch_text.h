// A launch's figures in words, for the text report and the page.
#pragma once

#include <string>
#include <vector>

#include "reports/kernel_report.h"

namespace wavecnt::inline reports {

// The first line has its time. There are none if the run was of no launch.
std::vector<std::string> LaunchLines(const KernelReport& kernel);

}  // namespace wavecnt::inline reports
