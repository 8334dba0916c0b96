// Single instructions that a GPU gets wrong. No wait cures them: the code must be written another way.
#pragma once

#include <span>

#include "models/hazards.h"

namespace wavecnt::inline models {

struct ErratumSite {
  const Operation& op;
  int last_vgpr;            // The number of the last one that the wave is given.
  bool has_literal_offset;  // A branch's distance is a number, which the assembler leaves as it is.
};

struct Erratum {
  HazardInfo info;
  bool (*may_strike)(const Operation&);  // Whatever the numbers of its registers.
  bool (*strikes)(const ErratumSite&);
};

std::span<const Erratum> AllErrata();

// VGPRs are given to a wave in blocks of this many.
int VgprBlock(const Target& target);

}  // namespace wavecnt::inline models
