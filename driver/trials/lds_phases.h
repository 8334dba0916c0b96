// Clears at a glance a kernel that fills a table in LDS and then only reads it, or the like:
//
//   ds_write_b32 v1, v2
//   s_waitcnt lgkmcnt(0)
//   s_barrier                 every wave comes here just once, with nothing in flight
//   ds_read_b32 v3, v4        so whatever the addresses are, no read races with a write
#pragma once

#include "kernel/program.h"

namespace wavecnt::inline driver {

// Whether the kernel uses LDS only by plain loads and stores, no wave can skip a barrier, and a barrier always
// separates the loads from the stores.
bool UsesLdsInPhases(const Program& program, const Function& code);

}  // namespace wavecnt::inline driver
