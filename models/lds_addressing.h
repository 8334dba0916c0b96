// How M0 takes part in the address of an access to LDS.
#pragma once

#include <cstdint>

#include "models/operation.h"
#include "models/target.h"

namespace wavecnt::inline models {

struct M0Base {
  uint32_t added = 0;     // The bits of M0 that are added to the address.
  uint32_t disputed = 0;  // Those that one source adds and another does not.
};

// For a direct load or store, ds_*_addtid, ds_append, ds_consume, and lds_direct as an operand.
M0Base M0BaseOf(const Target& target, const Operation& op);

}  // namespace wavecnt::inline models
