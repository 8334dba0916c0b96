#include "cli/limits.h"

#include <fmt/core.h>

#include "cli/output.h"

namespace wavecnt::inline cli {

bool Limits::AllowsCycles(const std::string& path, const std::string& kernel, int64_t cycles) const {
  if (!max_cycles || cycles <= *max_cycles) return true;
  Say(fmt::format("{}: error: {} takes {} cycles, more than --max-cycles {}", path, kernel, cycles, *max_cycles));
  return false;
}

bool Limits::AllowsSlowdown(const std::string& path, const Comparison& comparison) const {
  if (!max_slowdown || comparison.other_stopped) return true;
  const Change time = comparison.microseconds.value_or(comparison.cycles);
  const int digits = comparison.microseconds ? 2 : 0;
  const double slowdown = 100 * (time.after - time.before) / std::max(time.before, 1.0);
  if (slowdown <= *max_slowdown) return true;
  Say(fmt::format("{}: error: {} takes {:.{}f} {}, {:.2f}% longer than its {:.{}f} in {}; --max-slowdown allows {:g}%",
                  comparison.other_path, comparison.name, time.after, digits, time.name, slowdown, time.before, digits,
                  path, *max_slowdown));
  return false;
}

}  // namespace wavecnt::inline cli
