// Joins the two halves: asks the simulator what perf findings, and whole functions, cost.
#pragma once

#include <string>
#include <vector>

#include "verifier/finding.h"
#include "verifier/fix/optimize.h"

namespace wavecnt::inline driver {

// Sets the cost of each perf finding that the simulated path reaches. It does nothing if there is none.
void PriceFindings(const Program& program, std::vector<Finding>& findings);

// As `simulate` would give them under that load; nothing for a function that cannot run, or runs too long to try
// changes on.
Cycles SimulatedCycles(const Program& program, const std::vector<uint32_t>& functions, Load load);

// A note on the function that --assume-plain would speed up most. Empty if it is on, or would gain little.
std::string GainIfPlain(const Program& program, const std::vector<uint32_t>& functions, Selection rules);

}  // namespace wavecnt::inline driver
