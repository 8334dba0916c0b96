// Which instruction of one text is which of another, as the reader found them.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "kernel/program.h"
#include "verifier/fix/patch.h"

namespace wavecnt::inline verifier {

struct Correspondence {
  // These two are for each old instruction.
  std::vector<uint32_t> moved;    // kNowhere if it is gone, or is fill.
  std::vector<uint32_t> landing;  // Where a jump to it should lead: to what was put before it. It may be past the end.
  std::vector<uint32_t> origin;   // For each new one, the old one that it is or stands beside.

  static Correspondence Identity(size_t instructions);
  // From the old text of this one to the new text of `next`.
  Correspondence Then(const Correspondence& next) const;
};

// `after` was read from the patched file. Nothing if it differs by more than the patch's own lines.
std::optional<Correspondence> Correspond(const Patch& patch, const Program& after);

}  // namespace wavecnt::inline verifier
