// The trial puts the lanes of each sparse access side by side, as a transposed array or other thread indices would.
#include <fmt/core.h>

#include "driver/advice/advisers.h"
#include "reports/scratch_use.h"
#include "sim/strides.h"
#include "support/divide_up.h"

namespace wavecnt::inline driver {
namespace {

// Below this share of all the lines that are touched, those that coalescing spares make no difference.
constexpr double kLeastSparedLines = 0.15;
constexpr uint32_t kWidestAccess = 16;

struct SparseAccess {
  uint32_t instruction = 0;
  LaneSpread spread = {};
  int64_t lines = 0;        // Of one access.
  double spared_lines = 0;  // Of all.
};

// One that uses at most half of its lines, with its lanes at a regular stride. A gather has none.
std::optional<SparseAccess> SparseAt(uint32_t at, const SeenAccesses& seen, int64_t line_bytes) {
  const AccessPattern& pattern = *seen.samples.front().pattern;
  const LaneSpread spread = SpreadOf(pattern.lanes);
  const int64_t lines = std::ssize(pattern.lines);
  const int64_t needed = DivideUp(int64_t{spread.bytes}, line_bytes);
  if (spread.stride == 0 || 2 * needed > lines) return std::nullopt;
  return SparseAccess{
      at, spread, lines,
      static_cast<double>(seen.lines) * static_cast<double>(lines - needed) / static_cast<double>(lines)};
}

std::string SparseAccessText(const Operation& op, const SparseAccess& access, int64_t line_bytes) {
  const LaneSpread& spread = access.spread;
  const uint32_t run_bytes = spread.bytes / spread.runs;
  const char* cure = run_bytes > kWidestAccess
                         ? "Give a wave longer rows: neighbouring threads should cover a whole line"
                     : spread.stride < line_bytes
                         ? "Keep each field in an array of its own, or let a thread take its bytes in one wide access"
                         : "Let neighbouring threads take neighbouring elements: exchange the indices, or transpose "
                           "through LDS";
  return fmt::format("A {} uses {:.0f}% of the {} cache lines that it touches: {} bytes in every {}. {}.",
                     op.Has(Trait::kLoad) ? "load" : "store",
                     100.0 * spread.bytes / static_cast<double>(access.lines * line_bytes), access.lines, run_bytes,
                     spread.stride, cure);
}

}  // namespace

std::optional<AdviceReport> AdviseOnCoalescing(const Study& study) {
  const int64_t line_bytes = study.simulator.timing().line_bytes;
  const ScratchUse scratch(study.program, study.function());
  WhatIf what_if;
  Blame blame;
  Blame on_memory;
  SparseAccess worst;
  double all_lines = 0;
  double spared_lines = 0;
  for (const auto& [at, cost] : study.costs) {
    const Operation& op = study.program.op(at);
    if (!op.IsVmem()) continue;
    on_memory[at] = cost.total();
    const SeenAccesses* seen = study.accesses.Of(at);
    if (seen == nullptr) continue;
    all_lines += static_cast<double>(seen->lines);
    const std::optional<SparseAccess> sparse = SparseAt(at, *seen, line_bytes);
    if (!sparse || scratch.Has(op) || op.Has(Trait::kAtomic)) continue;
    what_if.coalesced.insert(at);
    blame[at] = static_cast<Cycle>(sparse->spared_lines);
    spared_lines += sparse->spared_lines;
    if (sparse->spared_lines > worst.spared_lines) worst = *sparse;
  }
  if (blame.empty() || spared_lines < kLeastSparedLines * all_lines ||
      study.PercentOfWaveTime(on_memory) * spared_lines / all_lines < kLeastRoom ||
      study.RoomLeftBy(EnumSet<Pipe>::Range(Pipe::kValu, Pipe::kLds)) < kLeastRoom)
    return std::nullopt;
  std::string message = SparseAccessText(study.program.op(worst.instruction), worst, line_bytes);
  const WorkgroupShape shape = study.residency().shape();
  const int64_t line_threads = line_bytes / std::max<int>(study.program.op(worst.instruction).access_bytes, 1);
  if (shape[1] > 1 && shape[0] < line_threads)
    message += fmt::format(" To cover a line, a workgroup must be {} threads wide, not {}.", line_threads, shape[0]);
  if (blame.size() > 1) message += fmt::format(" The gain is for all {} sparse accesses.", blame.size());
  return study.Advised(AdviceKind::kCoalescing, std::move(message), study.GainOf(what_if), blame);
}

}  // namespace wavecnt::inline driver
