// What the hardware tells a wave of its place in the workgroup, in the SGPR that a descriptor can ask for.
#pragma once

#include <cstdint>
#include <optional>

#include "models/target.h"

namespace wavecnt::inline models {

struct WorkgroupInfo {
  uint32_t known = 0;  // The other bits may be anything, and differ between waves.
  uint32_t value = 0;
};

// Bit 31 marks the first wave, and the lowest six count the waves. gfx10.3 and gfx11 add the wave's number.
inline WorkgroupInfo WorkgroupInfoOf(const Target& target, uint32_t wave, std::optional<uint32_t> waves) {
  if (target.family() >= Family::kGfx12) return {};
  WorkgroupInfo info = {1U << 31 | (waves ? 63U : 0), (wave == 0 ? 1U << 31 : 0) | waves.value_or(0)};
  if (target.family() >= Family::kGfx103) info = {info.known | 31U << 20, info.value | wave << 20};
  return info;
}

}  // namespace wavecnt::inline models
