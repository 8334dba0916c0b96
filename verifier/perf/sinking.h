// Moves waits down to where they are needed.
//
//   ds_read_b32 v1, v0
//   s_waitcnt lgkmcnt(0)     taken away: the read of v1 is now *owed*
//   ds_read_b32 v2, v0       ... with one younger operation
//   v_mov_b32 v3, v1         the first to need it, so lgkmcnt(1) goes here
//
// A debt is paid by the first instruction that needs its registers, or that it may have to be ordered with. Waits whose
// debts overlap make one move. No move counts on another, so any of them may be made.
#pragma once

#include <set>
#include <vector>

#include "verifier/perf/wait_effects.h"

namespace wavecnt::inline verifier {

// Each loop is gone through again for its flush, so the time grows with how deeply they nest.
inline constexpr int kHighestTunedLoop = 4;

struct Move {
  Counter counter = Counter::kLoad;
  std::vector<Edit> edits;  // The first loosens a threshold.

  uint32_t wait() const { return edits.front().instruction; }
  bool operator==(const Move&) const = default;
};

struct Reach {
  bool crosses_blocks = false;
  // If it is known: the LDS accesses that may share bytes with one in flight.
  const std::set<uint32_t>* sharing_bytes = nullptr;
};

std::vector<Move> SinkWaits(const Check& check, const WaitEffects& effects, Reach reach);

}  // namespace wavecnt::inline verifier
