#include "verifier/races/workgroup_state.h"

#include <algorithm>
#include <utility>

#include "support/random.h"

namespace wavecnt::inline verifier {

size_t WorkgroupState::Leader() const {
  const auto rank = [](const RunningWave& running) {
    return running.status == RunningWave::Status::kAtFork ? running.wave.block : kNowhere;
  };
  return static_cast<size_t>(std::ranges::min_element(waves, {}, rank) - waves.begin());
}

WaveSet WorkgroupState::Live() const {
  WaveSet live = 0;
  for (size_t wave = 0; wave < waves.size(); ++wave) live |= barriers.IsLive(wave) ? 1U << wave : 0;
  return live;
}

Position WorkgroupState::Where() const {
  Position position = {barriers, {}};
  for (const RunningWave& running : waves)
    position.steps.emplace_back(running.wave.block, running.wave.step, running.wave.skipping);
  return position;
}

uint64_t WorkgroupState::Addressing(const WaveValues& values, LaneSlice& slice) const {
  uint64_t hash = 0;
  ForEachLive(slice, [&](size_t wave, LiveCell cell) {
    if (cell.addressing != 0)
      hash = Mix(hash) + values.Outline(values.LastWritten(waves[wave].wave.cells[cell.index]) & cell.addressing);
  });
  return hash;
}

WorkgroupState WorkgroupState::Detach(size_t wave) {
  const RunningWave absent = {.wave = {kNowhere, 0, Skipping::kNo, {}}, .status = RunningWave::Status::kEnded};
  WorkgroupState alone = {std::vector(waves.size(), absent), barriers, ordering.Detach(wave), decisions};
  std::swap(alone.waves[wave], waves[wave]);
  return alone;
}

void WorkgroupState::Attach(size_t wave, WorkgroupState alone) {
  waves[wave] = std::move(alone.waves[wave]);
  ordering.Attach(wave, std::move(alone.ordering));
}

}  // namespace wavecnt::inline verifier
