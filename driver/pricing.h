// Joins the two halves: asks the simulator what perf findings, and whole functions, cost.
#pragma once

#include <string>
#include <vector>

#include "verifier/finding.h"
#include "verifier/fix/optimize.h"

namespace wavecnt::inline driver {

// Sets the cost of each perf finding that the simulated path reaches, and drops those that would loosen something
// and take longer.
void PriceFindings(const Program& program, std::vector<Finding>& findings);

// As `simulate` would give them under that load; nothing for a function that cannot run, or runs too long to try
// changes on.
Cycles SimulatedCycles(const Program& program, const std::vector<uint32_t>& functions, Load load);

// A note on the function that --assume-plain would speed up most. Empty if it is on, or would gain little.
// `found` is what Verify has given for these rules, if it has run.
std::string GainIfPlain(ProgramAnalyses& analyses, const std::vector<uint32_t>& functions, Selection rules,
                        const std::vector<Finding>* found = nullptr);

}  // namespace wavecnt::inline driver
