// Joins the two halves: asks the simulator what perf findings, and whole functions, cost.
#pragma once

#include <vector>

#include "verifier/finding.h"

namespace wavecnt {

// Sets the cost of each perf finding that the simulated path reaches. It does nothing if there is none.
void PriceFindings(Program& program, std::vector<Finding>& findings);

// As `simulate` would give them with no flags; 0 for a function that cannot run, or runs too long to try changes on.
std::vector<int64_t> SimulatedCycles(const Program& program, const std::vector<uint32_t>& functions);

}  // namespace wavecnt
