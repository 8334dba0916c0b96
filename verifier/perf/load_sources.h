// The barriers that a direct load may be in flight at, as far as its source in memory goes.
//
//   global_load_lds_dword ...
//   s_waitcnt vmcnt(0)        no wave reads these bytes of LDS yet
//   s_barrier
//   global_store_dword ...    but another wave may overwrite the source here, or hand it back to its producer
//
// A load that is in flight at a barrier has finished by a later one, or is asked about there in turn. So only the code
// up to the next barrier matters, and it is safe in two cases:
//  - No wave writes to memory there.
//  - Waves write only on their way to the end, and none reads LDS on that way once the load may have landed. What it
//    loads is then never used, as with the tile after the last.
// If waves may be at different barriers, no write may follow any. A kernel that makes calls has no such barrier, nor
// has one for a GPU that cannot take a memory exception there.
#pragma once

#include <set>

#include "kernel/program.h"

namespace wavecnt::inline verifier {

// s_barrier, or either half of the same barrier; not a named one, or the cluster's.
bool IsWorkgroupBarrier(const Operation& op);

// Of a split barrier, it has the signal.
std::set<uint32_t> BarriersOpenToLoads(const Program& program, const Function& function);

}  // namespace wavecnt::inline verifier
