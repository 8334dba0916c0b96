// Instructions that take a value from another lane.
#pragma once

#include "lanes/values.h"
#include "models/operation.h"

namespace wavecnt::inline lanes {

struct Crossed {
  Word value;
  Wide written;      // The lanes that are not known to be left as they were.
  Word may_be_left;  // 1 in those of them whose source may be idle. Their `value` is not known.
};

// DPP, v_permlane*, ds_swizzle and ds_bpermute. `selectors` are the further operands of those that have any.
Crossed Cross(WaveValues& values, const Target& target, const Operation& op, Word source, Wide selectors, Wide exec);

// What two registers hold after v_permlane16_swap or v_permlane32_swap, which swap `span` lanes at a time.
Wide SwapLanes(WaveValues& values, Wide registers, size_t span);

}  // namespace wavecnt::inline lanes
