#include "driver/find_faults.h"

#include "driver/find_overflows.h"
#include "driver/hand_offs/find_hand_off_faults.h"
#include "driver/trials/trials.h"
#include "verifier/margins/margins.h"

namespace wavecnt::inline driver {

std::vector<Finding> FindFaults(ProgramAnalyses& analyses, const std::vector<uint32_t>& functions,
                                const Selection& rules, Workers& workers, Masked masked, LdsCoverage* coverage,
                                FruitlessTrials* fruitless) {
  std::vector<Finding> findings = Verify(analyses, functions, rules, workers, masked, coverage);
  TrialBench bench(analyses.program(), fruitless);
  TryLaunches(analyses, functions, rules, bench, workers, findings, coverage);
  FindHandOffFaults(functions, rules, bench, workers, findings);
  AddMargins(analyses, findings);
  std::ranges::move(FindOverflows(analyses.program(), functions, rules, workers), std::back_inserter(findings));
  return findings;
}

}  // namespace wavecnt::inline driver
