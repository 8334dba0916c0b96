// Makes the changes that perf findings propose, and keeps those that pay.
#pragma once

#include <memory>

#include "verifier/fix/fix.h"
#include "verifier/fix/score.h"

namespace wavecnt::inline verifier {

// Summed over the functions.
struct Gain {
  Score before;  // After the repairs alone.
  Score after;
};

struct Optimized {
  Fixed fixed;
  Gain gain;
  std::shared_ptr<ProgramAnalyses> analyses;  // Of the result. The input must outlive them.
};

// Repairs first, as FixWaits does. No function comes out slower than the repairs alone leave it.
Optimized Optimize(const Program& input, const FixOptions& options, const CostFunction& cost);

}  // namespace wavecnt::inline verifier
