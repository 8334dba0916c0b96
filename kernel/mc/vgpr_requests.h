// The instruction with which a wave changes how many VGPRs it has.
#pragma once

#include "models/operation.h"

namespace wavecnt::inline kernel {

// Whether it is s_alloc_vgpr. The count is its first source.
bool RequestsVgprs(const Operation& op);

}  // namespace wavecnt::inline kernel
