// The limits on time that set the exit code. Each check says why, if it fails.
#pragma once

#include <optional>
#include <string>

#include "reports/comparison.h"

namespace wavecnt::inline cli {

struct Limits {
  std::optional<int64_t> max_cycles;
  std::optional<double> max_slowdown;  // In percent.

  bool AllowsCycles(const std::string& path, const std::string& kernel, int64_t cycles) const;
  // `path` is that of the version before.
  bool AllowsSlowdown(const std::string& path, const Comparison& comparison) const;
};

}  // namespace wavecnt::inline cli
