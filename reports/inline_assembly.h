// Advice for faults in code that mixes inline assembly with a compiler's. The compiler does not see that an asm
// statement loads, so to it the result is there at once:
//
//   ds_read_b64 v[2:3], v1        x = lds_read(a);
//   v_mul_f32 v4, v2, v3          y = x.x * x.y;      moved up, since the wait names no operand
//   s_waitcnt lgkmcnt(0)          wait_lds<0>();
#pragma once

#include <optional>
#include <string>

#include "verifier/finding.h"

namespace wavecnt::inline reports {

// Whether a wait was written in an asm statement. Text marks those. In a binary it has a line of source to itself,
// where a compiler's own shares that of the instruction that it is for.
bool IsAuthorsWait(const Program& program, uint32_t wait);

struct OvertakenWait {
  uint32_t wait = 0;
  std::string advice;
};

// The author's wait that would cure a finding, if it did not stand after the use that it was written before.
std::optional<OvertakenWait> FindOvertakenWait(const Program& program, const Finding& finding);

}  // namespace wavecnt::inline reports
