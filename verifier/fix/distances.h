// The stretches of code whose length the text counts on, so that no line can simply be added or removed there.
//
//   s_cbranch_scc1 2              two words on, whatever stands there
//   v_mov_b32 v1, v2              with a wait put before this, the branch would land on the next line
//   v_mov_b32 v3, v4
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "analysis/pc_addresses.h"
#include "verifier/fix/sites.h"

namespace wavecnt::inline verifier {

struct Distance {
  uint64_t begin = 0;  // Addresses. A change at an instruction from `begin` and before `end` alters it.
  uint64_t end = 0;
  Blocker blocker;
  bool is_known = true;  // If not, nothing could show whether an edit has broken it.
};

Distance DistanceOfBranch(const Program& program, uint32_t branch);
Distance DistanceOf(const Program& program, const PcAddress& address);
Distance DistanceOf(const SymbolOffset& offset);
// From the start of its section, or the .org before.
Distance DistanceToFixedAddress(const Program& program, size_t index);

// Where the calls and returns of stray_jumps.h may land.
std::vector<Distance> ReachOfStrayJumps(const Program& program, std::span<const PcAddress> addresses);

std::vector<Distance> FindDistances(const Program& program, const PcAddresses& addresses);

// What the input counts on.
struct Constraints {
  explicit Constraints(const Program& input)
      : addresses(FindPcAddresses(input)), distances(FindDistances(input, addresses)) {}

  PcAddresses addresses;
  std::vector<Distance> distances;
};

// The instructions that it spans: the first, and one past the last.
std::pair<uint32_t, uint32_t> InstructionsIn(const Program& program, const Distance& distance);
// An alignment within it lets a change anywhere before alter it. This gives that longer stretch.
Distance WithAlignments(const Program& program, Distance distance);

}  // namespace wavecnt::inline verifier
