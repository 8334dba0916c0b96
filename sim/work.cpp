#include "sim/work.h"

#include <algorithm>

#include "sim/cache.h"

namespace wavecnt::inline sim {
namespace {

constexpr int64_t kCountedWaves = 4;
constexpr int64_t kRememberedLines = 1 << 16;
constexpr uint64_t kLinesForEachKept = 4;  // One line in so many is followed, and stands for the rest.

void AddToSpan(const Access& access, const Timing& timing, Work& work) {
  if (access.pattern == nullptr || !access.is_placed || access.is_indexed || access.is_scratch) {
    work.has_other_places = true;
  } else if (!access.pattern->lines.empty()) {
    LineSpan& span = work.spans[PointerOf(access.first_line << LineBits(timing))];
    span = {std::min(span.first, access.LineOf(access.pattern->lines.front())),
            std::max(span.last, access.LineOf(access.pattern->lines.back()))};
  }
}

}  // namespace

Work CountWork(const PathContext& paths, const Timing& timing, const GridPoint& workgroup, int64_t group_waves,
               uint64_t most_instructions) {
  Assumptions assumptions(paths.program);
  const PathContext context = paths.With(paths.inputs, assumptions);
  Work work;
  Cache seen(kRememberedLines);
  uint64_t instructions = 0;
  const int64_t counted = std::min(group_waves, kCountedWaves);
  for (int64_t wave = 0; wave < counted; ++wave) {
    // The first wave brings in what all share, so only the later ones stand for those that are left out.
    const double weight =
        kLinesForEachKept * (wave == 0 ? 1 : static_cast<double>(group_waves - 1) / static_cast<double>(counted - 1));
    // Both odd and even ones, from both halves: kernels give those different code.
    const auto number = static_cast<uint32_t>(wave * (group_waves - 1) / std::max<int64_t>(counted - 1, 1));
    const size_t loads_before = work.lines.size();
    const std::unique_ptr<Path> path = StartPath(context, {.number = number, .workgroup = workgroup});
    for (uint32_t at = path->Next(); at != kNowhere; at = path->Next()) {
      if (++instructions > most_instructions) return {.ends = false};
      const Operation& op = paths.program.op(at);
      if (!op.IsVmem() || !op.traits.HasAny({Trait::kLoad, Trait::kStore, Trait::kAtomic})) continue;
      double& lines = op.Has(Trait::kLoad) ? work.lines[at] : work.other_lines;
      AddToSpan(path->access(), timing, work);
      if (path->access().pattern == nullptr) {
        work.other_lines += weight / kLinesForEachKept * op.access_bytes * paths.program.target.wave_size /
                            static_cast<double>(timing.line_bytes);
        continue;
      }
      for (const TouchedLine touched : path->access().pattern->lines) {
        const uint64_t line = path->access().LineOf(touched);
        if (Mix(line) % kLinesForEachKept != 0) continue;
        bool is_hit = false;
        seen.Touch(line, is_hit);
        if (!is_hit) lines += weight;
      }
    }
    if (work.lines.size() > loads_before) work.loaders.push_back(number);
  }
  work.instructions =
      static_cast<double>(instructions) * static_cast<double>(group_waves) / static_cast<double>(counted);
  return work;
}

}  // namespace wavecnt::inline sim
