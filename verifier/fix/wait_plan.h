// Chooses the counter waits to add: enough on every path, and none of them stricter than it must be.
#pragma once

#include <cstdint>
#include <vector>
#include "models/rules.h"
#include "models/selection.h"
#include "verifier/edit.h"
#include "verifier/fix/sites.h"

namespace wavecnt {

// It leaves out what cannot be written, and does not count on it.
std::vector<Edit> PlanWaits(const Sites& sites, const std::vector<uint32_t>& functions, const Selection& rules);

}  // namespace wavecnt
