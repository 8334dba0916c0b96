// Bundles the findings that loosen into the few changes that the optimiser tries.
#pragma once

#include <span>
#include <vector>

#include "verifier/finding.h"

namespace wavecnt::inline verifier {

struct Proposal {
  // Those of one series touch different code, and so can be made together.
  enum class Series : uint8_t { kNone, kLoops, kMoves };

  std::vector<Edit> edits;
  Series series = Series::kNone;
};

// In the order to try them: loops, each rule's findings together, and then the moves of waits in parts. A series has at
// most `parts`.
std::vector<Proposal> Proposals(std::span<const Finding* const> findings, size_t parts);

inline void Append(std::vector<Edit>& edits, const std::vector<Edit>& more) {
  edits.insert(edits.end(), more.begin(), more.end());
}

}  // namespace wavecnt::inline verifier
