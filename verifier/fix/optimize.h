// Makes the changes that perf findings propose, and keeps those that pay.
#pragma once

#include <optional>

#include "verifier/fix/fix.h"
#include "verifier/fix/score.h"

namespace wavecnt::inline verifier {

// Summed over the functions.
struct Gain {
  Score before;  // After the repairs alone.
  Score after;
  std::optional<Rule> obstacle;  // Of a fault that remains, and for which nothing has been tuned.
};

// Repairs first, as FixWaits does. No function comes out slower than the repairs alone leave it.
Gain Optimize(Draft& draft, const FixOptions& options, const CostFunction& cost);

}  // namespace wavecnt::inline verifier
