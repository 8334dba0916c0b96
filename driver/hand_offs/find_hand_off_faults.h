// Checks hand-offs through global memory with no data: by made-up launches, and where those do not get so far, by the
// code's shape.
#pragma once

#include <vector>

#include "driver/trials/trial_bench.h"
#include "support/workers.h"
#include "verifier/finding.h"

namespace wavecnt::inline driver {

// `findings` are in address order, and stay so. It takes out the guesses about fences that a run has settled.
void FindHandOffFaults(const std::vector<uint32_t>& functions, const Selection& rules, TrialBench& bench,
                       Workers& workers, std::vector<Finding>& findings);

// The polls that no launch can serve, which a run shows only as a loop that does not end.
std::vector<RunFault> FindUnservedPolls(const Program& program, const Function& kernel);

}  // namespace wavecnt::inline driver
