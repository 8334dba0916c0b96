#include "driver/find_faults.h"

namespace wavecnt::inline driver {

std::vector<Finding> FindFaults(ProgramAnalyses& analyses, const std::vector<uint32_t>& functions,
                                const Selection& rules, Workers& workers, Masked masked, LdsCoverage* coverage) {
  return Verify(analyses, functions, rules, workers, masked, coverage);
}

}  // namespace wavecnt::inline driver
