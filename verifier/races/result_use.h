// Whether anything uses what a read of LDS returns. A pipeline's last iteration reads a tile that nothing will need,
// and it does no harm if that is overwritten meanwhile.
#pragma once

#include <span>

#include "lanes/slice.h"

namespace wavecnt::inline verifier {

enum class Usage : uint8_t {
  kNone,
  kLikelyNone,  // It is overwritten, but perhaps not on every lane, or not in every bit.
  kSelected,    // Only by v_cndmask, which may drop the very lanes that race.
  kUsed,
};

// `route` is the blocks that the wave has entered, from that of the read. Past them it may go anywhere.
Usage UsageOfResult(const LaneSlice& slice, uint32_t read, std::span<const uint32_t> route, int64_t& work);

}  // namespace wavecnt::inline verifier
