#include "driver/advice/advise.h"

#include <algorithm>

#include "driver/advice/advisers.h"
#include "reports/headline.h"

namespace wavecnt::inline driver {

void Advise(WrittenRun run, KernelReport& report) {
  const Study study(std::move(run));
  if (!report.Fault(true).empty() || report.cycles == 0 || !study.options.replay.empty() || study.options.worst_case)
    return;
  for (const auto adviser : {AdviseOnSpills, AdviseOnOccupancy, AdviseOnBanks, AdviseOnAlignment, AdviseOnCoalescing,
                             AdviseOnWaits, AdviseOnFences, AdviseOnTail}) {
    if (std::optional<AdviceReport> advice = adviser(study))
      (advice->gain_percent >= kLeastGain ? report.advice : report.futile_changes).push_back(*std::move(advice));
  }
  std::ranges::stable_sort(report.advice, std::greater<>(), &AdviceReport::gain_percent);
  report.bottleneck = Headline(report);
}

}  // namespace wavecnt::inline driver
