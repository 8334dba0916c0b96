// The parts of a diff's JSON that `simulate --compare` writes too.
#pragma once

#include "reports/diff/diff_report.h"
#include "reports/json_pieces.h"

namespace wavecnt::inline reports {

// Adds the keys that are about the whole report, with the verdict first.
void AddVerdict(const DiffReport& report, Json& json);
Json FunctionDiffJson(const FunctionDiff& function);

}  // namespace wavecnt::inline reports
