// The registers of one wave, as plain words.
#pragma once

#include <array>
#include <cstdint>

#include "models/registers.h"

namespace wavecnt::inline emulator {

inline constexpr int kWidestWave = 64;

// One vector register. A wave32 uses the first half.
using LaneWords = std::array<uint32_t, kWidestWave>;
using LaneSet = uint64_t;

// The upper words of the flat addresses of LDS and of scratch. gfx1250 tells scratch by the top six bits alone.
inline constexpr uint32_t kLdsAperture = 0x10000;
inline constexpr uint32_t kScratchAperture = 0x8000000;

struct RegisterFile {
  LaneWords& vector(int reg) { return vectors[static_cast<size_t>(reg - kVgpr0)]; }
  const LaneWords& vector(int reg) const { return vectors[static_cast<size_t>(reg - kVgpr0)]; }
  uint32_t& scalar(int reg) { return scalars[static_cast<size_t>(reg)]; }
  uint32_t scalar(int reg) const { return scalars[static_cast<size_t>(reg)]; }
  uint64_t Pair(int reg) const { return scalar(reg) | uint64_t{scalar(reg + 1)} << 32; }
  // EXEC, VCC or another mask, as far as the wave has lanes.
  LaneSet Mask(int reg) const { return lanes == kWidestWave ? Pair(reg) : scalar(reg); }
  LaneSet exec() const { return Mask(kExec); }
  LaneSet all_lanes() const { return lanes == kWidestWave ? UINT64_MAX : UINT32_MAX; }

  int lanes = kWidestWave;
  uint32_t mode = 0;  // See models/float_mode.h.
  // By the numbers of models/registers.h, with room for a tuple that an index has moved. SCC is 0 or 1.
  std::array<uint32_t, kVgpr0> scalars = {};
  // Not filled here, so that the pages of registers which a kernel does not use are never touched.
  alignas(64) std::array<LaneWords, kRegisterSlots - kVgpr0> vectors;
};

}  // namespace wavecnt::inline emulator
