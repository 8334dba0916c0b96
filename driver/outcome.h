// What a report means for the exit code.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "reports/file_report.h"
#include "reports/kernel_report.h"

namespace wavecnt::inline driver {

enum class Exit : uint8_t { kClean = 0, kFault = 1, kBadInput = 2, kUnchecked = 3 };

Exit ExitFor(const std::vector<FileReport>& files, Severity fail_on);
Exit ExitFor(const std::vector<KernelReport>& kernels);

}  // namespace wavecnt::inline driver
