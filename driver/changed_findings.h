// Tells which findings one version of a function has and the other has not.
#pragma once

#include <utility>

#include "driver/options.h"
#include "reports/diff/alignment.h"
#include "reports/file_report.h"

namespace wavecnt::inline driver {

struct FunctionIn {
  const Program& program;
  uint32_t index = 0;
};

// Those that only the first has, and those that only the second has.
std::pair<FileReport, FileReport> ChangedFindings(FunctionIn before, FunctionIn after, const Alignment& alignment,
                                                  const Options& options);

FileReport AllFindings(const Program& program, uint32_t function, const Options& options);

}  // namespace wavecnt::inline driver
