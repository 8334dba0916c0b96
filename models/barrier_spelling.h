// How a barrier of the whole workgroup is written.
#pragma once

#include <string>
#include <vector>

#include "models/target.h"

namespace wavecnt::inline models {

inline std::vector<std::string> SpellBarrier(Family family) {
  if (!FamiliesFrom(Family::kGfx12).Has(family)) return {"s_barrier"};
  return {"s_barrier_signal -1", "s_barrier_wait -1"};
}

}  // namespace wavecnt::inline models
