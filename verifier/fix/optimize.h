// Makes the changes that perf findings propose, and keeps those that pay.
#pragma once

#include <functional>
#include <vector>

#include <optional>
#include "verifier/fix/fix.h"

namespace wavecnt {

// The cycles that each of the functions takes, or nothing for one that cannot be timed, or that does not end in time.
using Cycles = std::vector<std::optional<int64_t>>;
using CostFunction = std::function<Cycles(const Program&, const std::vector<uint32_t>& functions)>;

struct Optimized {
  Fixed fixed;
  int64_t cycles_before = 0;  // After the repairs alone.
  int64_t cycles_after = 0;
};

// Repairs first, as FixWaits does. No function comes out slower than the repairs alone leave it.
Optimized Optimize(const Program& input, const FixOptions& options, const CostFunction& cost);

}  // namespace wavecnt
