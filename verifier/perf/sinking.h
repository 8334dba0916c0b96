// Moves waits down to where they are needed.
//
//   ds_read_b32 v1, v0
//   s_waitcnt lgkmcnt(0)     taken away: the read of v1 is now *owed*
//   ds_read_b32 v2, v0       ... with one younger operation
//   v_mov_b32 v3, v1         the first to need it, so lgkmcnt(1) goes here
//
// A debt is paid by the first instruction that needs its registers, or that it may have to be ordered with. Waits whose
// debts overlap make one move. No move counts on another, so any of them may be made.
//
// Where a debt on direct loads must be paid depends on addresses. The sinker takes what Reach says of them on trust,
// and address_trials.h has the search for races confirm the result.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "verifier/perf/wait_effects.h"

namespace wavecnt::inline verifier {

// Each loop is gone through again for its flush, so the time grows with how deeply they nest.
inline constexpr int kHighestTunedLoop = 4;

struct Move {
  Counter counter = Counter::kLoad;
  std::vector<Edit> edits;  // The first loosens a threshold.
  bool leaves_direct_loads = false;

  uint32_t wait() const { return edits.front().instruction; }
  bool operator==(const Move&) const = default;
};
using Moves = std::map<Threshold, Move>;  // By the first threshold of each.

struct Reach {
  bool crosses_blocks = false;
  // What these need is not known, so no debt passes them.
  std::set<uint32_t> in_doubt = {};
  // For some waits: the direct loads with fewer younger operations than this are apart, until the next wait.
  std::map<Threshold, int> leeway = {};
  // The barriers that such loads may be in flight at, as far as their sources go.
  std::set<uint32_t> open_barriers = {};
  // If it is known: the LDS accesses that may share bytes with one in flight.
  std::optional<std::set<uint32_t>> sharing_bytes = {};
};

struct Sunk {
  Moves moves;  // With those that drop an idle threshold.
  // How often a load that is apart passes a barrier or an access. Leeway that does not raise this is of no use.
  int64_t passes = 0;
  std::map<Threshold, int64_t> passes_after = {};  // The same, by the last wait before. Where paths meet, by each.
  std::set<Threshold> hold_direct_loads = {};      // Leeway at any other wait would change nothing.
};

Sunk SinkWaits(const Check& check, const WaitEffects& effects, const Reach& reach);

}  // namespace wavecnt::inline verifier
