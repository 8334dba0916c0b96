// The trial serves each wide access to LDS as if it were aligned.
#include <fmt/core.h>

#include <bit>

#include "driver/advice/advisers.h"

namespace wavecnt::inline driver {

std::optional<AdviceReport> AdviseOnAlignment(const Study& study) {
  if (study.simulator.timing().lds_unaligned_rate == 0) return std::nullopt;
  Blame blame;
  for (const auto& [at, cost] : study.costs) {
    const SeenAccesses* seen = study.accesses.Of(at);
    if (seen != nullptr && seen->unaligned > 0) blame[at] = seen->unaligned;
  }
  if (blame.empty()) return std::nullopt;
  const uint32_t bytes = study.program.op(Ranked(blame).front().first).access_bytes;
  return study.Advised(AdviceKind::kAlignment,
                       fmt::format("An access to {} bytes of LDS is not aligned to {}, so its lanes are served one at "
                                   "a time. Align the array, its rows and any padding, or use narrower accesses.",
                                   bytes, std::bit_ceil(bytes)),
                       study.GainOf({.aligns_lds = true}), blame);
}

}  // namespace wavecnt::inline driver
