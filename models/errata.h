// Single instructions that a GPU gets wrong. No wait cures them: the code must be written another way.
#pragma once

#include <span>

#include "models/hazards.h"

namespace wavecnt::inline models {

// What the code does with the lower 32 lanes of a counter's value, in a wave of 64 that is run as two halves.
enum class LowerHalfUse : uint8_t { kNone, kInEachLane, kForWholeWave };

struct ErratumSite {
  const Operation& op;
  int last_vgpr;            // The number of the last one that the wave is given.
  bool has_literal_offset;  // A branch's distance is a number, which the assembler leaves as it is.
  LowerHalfUse lower_half = LowerHalfUse::kNone;
};

struct Erratum {
  HazardInfo info;
  bool (*may_strike)(const Operation&);  // Whatever the numbers of its registers.
  bool (*strikes)(const ErratumSite&);
  Traits traits = {};  // A program that lacks one of these is not searched.
};

std::span<const Erratum> AllErrata();

// VGPRs are given to a wave in blocks of this many.
int VgprBlock(const Target& target);

}  // namespace wavecnt::inline models
