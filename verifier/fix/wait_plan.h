// Chooses the counter waits to add: enough on every path, and none of them stricter than it must be.
#pragma once

#include <map>

#include "verifier/fix/patch.h"

namespace wavecnt {

// The waits to put before each site.
std::map<uint32_t, Waits> PlanWaits(const Program& program, const Sites& sites, const std::vector<uint32_t>& functions,
                                    Rules rules);

}  // namespace wavecnt
