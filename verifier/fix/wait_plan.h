// Chooses the counter waits to add: enough on every path, and none of them stricter than it must be.
//
//   .L:  v_mov_b32 v8, v1             alone, this would need vmcnt(1), for the load of the iteration before
//        global_load_dword v1, ...
//        global_load_dword v2, ...
//        v_mov_b32 v9, v2             but this needs vmcnt(0), which leaves the first nothing to wait for
//        s_cbranch_scc1 .L
#pragma once

#include <cstdint>
#include <vector>

#include "models/rules.h"
#include "models/selection.h"
#include "verifier/analyses.h"
#include "verifier/edit.h"
#include "verifier/fix/sites.h"

namespace wavecnt::inline verifier {

// It leaves out what cannot be written, and does not count on it.
std::vector<Edit> PlanWaits(const Sites& sites, ProgramAnalyses& analyses, const std::vector<uint32_t>& functions,
                            const Selection& rules);

}  // namespace wavecnt::inline verifier
