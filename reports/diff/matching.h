// The best pairing, in order, of two runs of rows.
#pragma once

#include <span>
#include <vector>

#include "reports/diff/outline.h"

namespace wavecnt::inline reports {

using Rows = std::span<const OutlineRow* const>;
using Matches = std::vector<std::pair<const OutlineRow*, const OutlineRow*>>;

// Only rows of one mnemonic are paired, and those that are alike in more ways first. Long runs are first cut at the
// rows that each has only once, so the time is near linear.
Matches Match(Rows before, Rows after);

}  // namespace wavecnt::inline reports
