// The places where a wave may wait for another without a barrier. What follows them may be ordered in a way that the
// search does not model, so no race is shown past one.
//
//   .L: ds_read_b32 v1, v2         a poll: the loop comes back to one address, and the value decides whether it does
//       v_cmp_eq_u32 vcc, 0, v1
//       s_cbranch_vccnz .L
//
// A loop that searches LDS moves on to other addresses, and a loop of swaps ends whatever the others do. Neither is
// one.
#pragma once

#include <set>
#include <vector>

#include "analysis/loops.h"
#include "verifier/races/subject.h"

namespace wavecnt::inline verifier {

struct Polls {
  // By block: its branch is in a loop that polls, or tests what a counter in LDS has returned.
  std::vector<bool> may_wait;
  // The instructions that poll, and so are meant to meet the write of their flag.
  std::set<uint32_t> reads;
  // The reads after which a compare-and-swap in LDS can come with no barrier between.
  std::set<uint32_t> reads_before_swaps;
};

Polls FindPolls(const RaceSubject& subject, const LoopNest& loops);

}  // namespace wavecnt::inline verifier
