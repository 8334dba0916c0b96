// One for each kind of advice. Each gives nothing if it has tried no change, and else the gain, however small.
#pragma once

#include <optional>

#include "driver/advice/study.h"

namespace wavecnt::inline driver {

std::optional<AdviceReport> AdviseOnSpills(const Study& study);
std::optional<AdviceReport> AdviseOnOccupancy(const Study& study);
std::optional<AdviceReport> AdviseOnBanks(const Study& study);
std::optional<AdviceReport> AdviseOnAlignment(const Study& study);
std::optional<AdviceReport> AdviseOnCoalescing(const Study& study);
std::optional<AdviceReport> AdviseOnWaits(const Study& study);
std::optional<AdviceReport> AdviseOnFences(const Study& study);
std::optional<AdviceReport> AdviseOnTail(const Study& study);

}  // namespace wavecnt::inline driver
