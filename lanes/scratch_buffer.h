// Finds the four SGPRs through which a kernel reaches scratch with buffer instructions.
//
// A kernel that is short of SGPRs moves the descriptor that it was given out of the way:
//
//   s_mov_b64 s[98:99], s[2:3]
//   s_mov_b64 s[96:97], s[0:1]
//   buffer_store_dword v0, off, s[96:99], 0 offset:4
#pragma once

#include "kernel/program.h"

namespace wavecnt::inline lanes {

struct ScratchBuffer {
  RegisterRange registers = {};  // Empty if the kernel is given none.
  // They are a copy. Every buffer instruction then names it, and nothing changes its last two words.
  bool is_moved = false;
};

ScratchBuffer FindScratchBuffer(const Program& program, const Function& function);

}  // namespace wavecnt::inline lanes
