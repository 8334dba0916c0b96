// Which bytes of LDS an instruction touches, in the rare case that the straight code before it proves that.
#pragma once

#include <cstdint>

#include "kernel/program.h"

namespace wavecnt::inline analysis {

// A quick first test: ProvablySameLdsBytes is false for an access whose address is not known.
bool HasKnownLdsAddress(const Program& program, uint32_t access);

// `direct_load` is a direct load to LDS and `access` a ds_* instruction.
bool ProvablySameLdsBytes(const Program& program, uint32_t direct_load, uint32_t access);

}  // namespace wavecnt::inline analysis
