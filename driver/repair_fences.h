// Adds the cache operations and cache bits that hand-offs through global memory lack.
#pragma once

#include <functional>

#include "driver/repair_faults.h"

namespace wavecnt::inline driver {

// `pad` repairs a draft with waits and nops. A kernel keeps its new fences only if they cure what they were for, and
// bring no other finding.
RepairedFaults AddFences(RepairedFaults repaired, const std::function<RepairedFaults(const Draft&)>& pad);

}  // namespace wavecnt::inline driver
