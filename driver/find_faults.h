// All that verify-waits finds in a program.
#pragma once

#include <vector>

#include "verifier/analyses.h"
#include "verifier/verify.h"

namespace wavecnt::inline driver {

class FruitlessTrials;

std::vector<Finding> FindFaults(ProgramAnalyses& analyses, const std::vector<uint32_t>& functions,
                                const Selection& rules, Workers& workers, Masked masked = Masked::kNone,
                                LdsCoverage* coverage = nullptr, FruitlessTrials* fruitless = nullptr);

}  // namespace wavecnt::inline driver
