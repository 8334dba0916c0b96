// Where the lanes cannot decide, the emulator tries a kernel on a few made-up launches.
#pragma once

#include <vector>

#include "driver/trials/trial_bench.h"
#include "support/workers.h"
#include "verifier/analyses.h"

namespace wavecnt::inline driver {

// `findings` are the verifier's, in address order. It adds what the launches show, and takes out the races that rest on
// a shape which the kernel is not meant for. A text that was not read with `is_to_run` is left as it is.
void TryLaunches(ProgramAnalyses& analyses, const std::vector<uint32_t>& functions, const Selection& rules,
                 TrialBench& bench, Workers& workers, std::vector<Finding>& findings, LdsCoverage* coverage);

}  // namespace wavecnt::inline driver
