#include "sim/crowding.h"

#include <algorithm>
#include <set>

#include "models/fences.h"
#include "support/divide_up.h"

namespace wavecnt::inline sim {
namespace {

constexpr uint64_t kTripsForCrowd = 3;
constexpr int kLongestWaveForCrowd = 20'000;

void AddFencesAndStores(const PathContext& context, const WaveIdentity& wave, std::set<uint32_t>& met) {
  const std::unique_ptr<Path> path = StartPath(context, wave);
  for (int step = 0; step < kLongestWaveForCrowd; ++step) {
    const uint32_t at = path->Next();
    if (at == kNowhere) return;
    const Operation& op = context.program.op(at);
    if (IsFence(op) || (op.IsVmem() && op.traits.HasAny({Trait::kStore, Trait::kAtomic}))) met.insert(at);
  }
}

}  // namespace

void CountCrowd(const PathContext& paths, const DealtGrid& grid, int64_t group_waves, Crowd& crowd) {
  const Program& program = paths.program;
  crowd.usual = static_cast<double>(DivideUp(std::min(grid.units, grid.workgroups()), grid.dies));
  const auto is_far_fence = [&](const Operation& op) { return IsFenceOfL2(program.target, op); };
  if (!program.HasOperation(paths.function, is_far_fence)) return;

  Inputs inputs = paths.inputs;
  inputs.most_trips = kTripsForCrowd;
  inputs.wanted_instructions = kLongestWaveForCrowd;
  Assumptions assumptions(program);
  PathContext context = paths.With(inputs, assumptions);
  context.accesses = nullptr;
  const int64_t last_round = (grid.workgroups() - 1) / grid.per_round();
  for (const int64_t round : std::set<int64_t>{0, last_round / 2, last_round}) {
    const int64_t first = round * grid.per_round();
    absl::flat_hash_map<uint32_t, double> units;
    for (int64_t number = first; number < std::min(first + grid.units, grid.workgroups()); number += grid.dies) {
      std::set<uint32_t> met;
      for (const int64_t wave : std::set<int64_t>{0, group_waves - 1})
        AddFencesAndStores(context, {.number = static_cast<uint32_t>(wave), .workgroup = grid.At(number)}, met);
      for (const uint32_t at : met) ++units[at];
    }
    for (const auto& [at, count] : units) crowd.counted[at] = std::max(crowd.counted[at], count);
  }
}

}  // namespace wavecnt::inline sim
