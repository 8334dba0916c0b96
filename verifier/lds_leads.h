// What the search for races has seen in passing that may be a fault of another kind. None of it is a finding: it says
// which kernels are worth a run in the emulator.
#pragma once

#include <cstdint>
#include <set>

namespace wavecnt::inline verifier {

// The sets hold instructions. Only accesses whose addresses are known are in them.
struct LdsLeads {
  int threads = 0;           // Of the workgroup that was followed; 0 if none was.
  bool is_cut_down = false;  // It had fewer threads than the likeliest, so no read counts as unset.
  uint32_t end_reached = 0;  // One past the highest byte of LDS that a lane may touch.
  // A lane that may be active reaches past the launch's LDS, or has a small negative address.
  std::set<uint32_t> out_of_bounds = {};
  std::set<uint32_t> unset = {};            // Reads and atomics of bytes that no earlier write may have covered,
  std::set<uint32_t> maybe_unset = {};      // ... and of bytes that none is sure to have. These include the former.
  std::set<uint32_t> uneven_barriers = {};  // A wave waits here, and another has ended without coming.
};

}  // namespace wavecnt::inline verifier
