// The rule address-overflow of verify-waits: the launch that the user has given, tried with no buffers.
#pragma once

#include <vector>

#include "models/selection.h"
#include "support/workers.h"
#include "verifier/finding.h"

namespace wavecnt::inline driver {

// For those of the functions that are kernels with a grid. A text that was not read with `is_to_run` has none.
std::vector<Finding> FindOverflows(const Program& program, const std::vector<uint32_t>& functions,
                                   const Selection& rules, Workers& workers);

}  // namespace wavecnt::inline driver
