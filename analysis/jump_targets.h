// Works out where a jump or call through a register goes.
//
//   s_getpc_b64 s[4:5]
//   s_add_u32 s4, s4, 0x120       a long jump, as LLVM and Tensile write it
//   s_addc_u32 s5, s5, 0
//   s_setpc_b64 s[4:5]
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <vector>

#include "kernel/program.h"

namespace wavecnt::inline analysis {

// Where a jump leads whose source holds these two words.
inline uint64_t AddressOfJump(const Instruction& jump, uint32_t low, uint32_t high) {
  return (jump.op->flow == Flow::kRelativeJump ? jump.NextAddress() : 0) + (uint64_t{high} << 32 | low);
}

struct NearJump {
  uint32_t get_pc = 0;  // The jump itself if it is a relative one.
  uint64_t address = 0;
};

// Follows the code after each s_getpc for a short way, and sets `makes_address` on the steps that it passes. Returns
// the jumps that this gives an address. That is a guess unless only straight code lies between the two.
std::map<uint32_t, NearJump> FindNearJumps(Program& program);

// What all the paths to a jump, so far, say of its address.
struct JumpAddresses {
  std::set<uint64_t> addresses;
  bool can_run = false;  // A long branch may have an arm for each direction, of which its own constants rule one out.
  bool is_open = false;  // On some path it is not known.

  bool operator==(const JumpAddresses&) const = default;
};

// Adds what these blocks say of each jump that has an entry in `jumps`. This finds addresses that are made far from
// their use, such as one of several routines that is picked early and called late.
void AddJumpAddresses(const Program& program, const std::vector<Block>& blocks, bool trust_unknown_calls,
                      std::map<uint32_t, JumpAddresses>& jumps);

}  // namespace wavecnt::inline analysis
