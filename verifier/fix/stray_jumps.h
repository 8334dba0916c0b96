// Calls and returns that may not go where the graph has them: something is added to the address, or a return goes by
// another address than its own call's.
//
//   s_getpc_b64 s[4:5]                  f0, and then a distance that the VALU has added
//   s_add_u32 s4, s4, f0@rel32@lo+4
//   v_mov_b32 v1, s4
//   v_mad_u32_u24 v1, v2, 20, v1
//   v_readfirstlane_b32 s4, v1
//   s_swappc_b64 s[30:31], s[4:5]
//
// A call makes an address too, and a callee may return past it or load from it. Each is followed through registers,
// lanes, calls and returns, but not through memory.
#pragma once

#include <cstdint>
#include <set>
#include <vector>

#include "analysis/pc_addresses.h"
#include "kernel/program.h"

namespace wavecnt::inline verifier {

// The calls whose return addresses go astray.
std::set<uint32_t> CallsWithStrayReturns(const Program& program);

// With those that an operand gives outright, as `f@abs32@lo` does. Its instruction stands for their s_getpc.
std::vector<PcAddress> WithAbsoluteAddresses(const Program& program, std::vector<PcAddress> addresses);

// Of the instructions that start such addresses, those whose addresses go astray.
std::set<uint32_t> MakersOfStrayJumps(const Program& program, const std::set<uint32_t>& makers);

// Whether some call or jump, other than a return, leads to a place that is not known.
bool HasOpenJump(const Program& program);

}  // namespace wavecnt::inline verifier
