#include "sim/warmth.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <set>

namespace wavecnt::inline sim {
namespace {

// The lines between the lowest and the highest address behind each pointer, over the corners of the grid. The search
// for sharing cuts loops short and sees few rounds, so it counts many lines of a stencil or a GEMM more than once.
std::optional<double> SpannedLines(const PathContext& paths, const Timing& timing, const DealtGrid& grid,
                                   int64_t group_waves, uint64_t most_instructions) {
  const GridPoint last = grid.At(grid.workgroups() - 1);
  absl::flat_hash_map<uint64_t, LineSpan> spans;
  for (const GridPoint& corner : std::set<GridPoint>{{0, 0, 0}, {last[0], 0, 0}, {0, last[1], last[2]}, last}) {
    const Work work = CountWork(paths, timing, corner, group_waves, most_instructions);
    // A corner that is idle, as in a padded grid, does not show where the buffers end.
    if (!work.ends || work.has_other_places || work.spans.empty()) return std::nullopt;
    for (const auto& [pointer, span] : work.spans) {
      LineSpan& whole = spans[pointer];
      whole = {std::min(whole.first, span.first), std::max(whole.last, span.last)};
    }
  }
  double lines = 0;
  for (const auto& [pointer, span] : spans) lines += static_cast<double>(span.last - span.first + 1);
  return lines;
}

}  // namespace

std::string Warmth::Sentence() const {
  const char* holder = level == MemoryLevel::kL2     ? "L2 still holds from the last one"
                       : level == MemoryLevel::kMall ? "the MALL still holds from the last one"
                                                     : "no cache holds, so --warm changes nothing";
  return fmt::format("the launch touches about {:.1f} MB, which {}", bytes / 1e6, holder);
}

Warmth FindWarmth(const PathContext& paths, const Timing& timing, const DealtGrid& grid, const Sharing& sharing,
                  double unit_share, int64_t group_waves, uint64_t most_instructions) {
  const auto line_bytes = static_cast<double>(timing.line_bytes);
  const auto dies_at_work = static_cast<double>(std::min(grid.workgroups(), grid.dies));
  double bytes = sharing.launch_lines * unit_share * line_bytes;
  double in_dies = sharing.die_lines * unit_share * line_bytes;
  // With no descriptor, every workgroup seems to be the first.
  const std::optional<double> spanned =
      paths.function.descriptor ? SpannedLines(paths, timing, grid, group_waves, most_instructions) : std::nullopt;
  if (spanned) {
    bytes = std::min(bytes, *spanned * line_bytes);
    in_dies = std::min(in_dies, bytes * dies_at_work);
  }
  const double units = static_cast<double>(grid.units) * unit_share;
  const double l2_bytes = static_cast<double>(timing.l2_bytes) * units * dies_at_work / static_cast<double>(grid.dies);
  if (in_dies <= l2_bytes) return {MemoryLevel::kL2, bytes};
  const bool fits_mall = timing.mall_latency > 0 && bytes <= static_cast<double>(timing.mall_bytes) * units;
  return {fits_mall ? MemoryLevel::kMall : MemoryLevel::kDram, bytes};
}

}  // namespace wavecnt::inline sim
