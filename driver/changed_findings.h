// Tells which findings one version of a function has and the other has not.
#pragma once

#include "driver/options.h"
#include "reports/diff/alignment.h"
#include "reports/diff/diff_report.h"

namespace wavecnt::inline driver {

struct FunctionIn {
  const Program& program;
  uint32_t index = 0;
};

// These check a function, and give `diff` its findings, its proof and what the search for races assumed.

void CheckBothVersions(FunctionIn before, FunctionIn after, const Alignment& alignment, const Options& options,
                       FunctionDiff& diff);
void CheckAddedFunction(FunctionIn added, const Options& options, FunctionDiff& diff);

}  // namespace wavecnt::inline driver
