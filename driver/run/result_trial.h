// Runs two versions of a kernel on one launch, and judges what they store.
#pragma once

#include <functional>

#include "driver/function_pairs.h"
#include "driver/run/trial_data.h"
#include "reports/diff/diff_report.h"

namespace wavecnt::inline driver {

struct TriedResults {
  ComparedResults results;
  uint64_t instructions = 0;
};

TriedResults TryBothVersions(const Side& before, const Side& after, const Options& options, TrialData data,
                             bool is_users_data);

bool HasOperationWithCallees(const Side& side, const std::function<bool(const Operation&)>& wanted);

}  // namespace wavecnt::inline driver
