#include "models/lds_banks.h"

#include <algorithm>
#include <bit>

namespace wavecnt::inline models {
namespace {

// The phase of each four lanes in a row. Lanes 32 to 63 repeat them.
using Quads = std::array<uint8_t, 8>;
constexpr Quads kEightLanes = {0, 1, 2, 3, 1, 0, 3, 2};
constexpr Quads kSixteenLanes = {0, 1, 1, 0, 1, 0, 0, 1};

}  // namespace

// Measured by the authors of amd-shark-ai and HipKittens; docs/timing.md says on which GPUs. Any other access is taken
// to have as many lanes in a phase as its banks can serve.
LdsPhases LdsPhasesOf(const Target& target, int bytes, bool is_read) {
  const Family family = target.family();
  const bool is_wide = is_read && bytes != 12 && (family == Family::kGfx950 || family >= Family::kGfx125);
  const bool is_interleaved = is_read && bytes >= 12 && family < Family::kGfx12;
  LdsPhases phases = {.banks = is_wide ? 64U : 32U};
  const int dwords = static_cast<int>(std::bit_ceil(static_cast<unsigned>(std::clamp(bytes / 4, 1, 8))));
  const int lanes = std::min(static_cast<int>(phases.banks) / dwords, target.wave_size);
  phases.count = target.wave_size / lanes;
  const Quads& quads = is_wide ? kSixteenLanes : kEightLanes;
  for (int lane = 0; lane < target.wave_size; ++lane) {
    const int phase =
        is_interleaved ? quads[static_cast<size_t>(lane % 32 / 4)] + lane / 32 * (32 / lanes) : lane / lanes;
    phases.of_lane[static_cast<size_t>(lane)] = static_cast<uint8_t>(phase);
  }
  return phases;
}

}  // namespace wavecnt::inline models
