// Whether anything uses what a read of LDS returns. A pipeline's last iteration reads a tile that nothing will need,
// and it does no harm if that is overwritten meanwhile.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <array>
#include <span>

#include "lanes/slice.h"

namespace wavecnt::inline verifier {

enum class Usage : uint8_t {
  kNone,
  kLikelyNone,  // It is overwritten, but perhaps not on every lane, or not in every bit.
  kSelected,    // Only by v_cndmask, which may drop the very lanes that race.
  kUsed,
};

// What whole blocks do with some registers. A pipeline has many reads into the same few.
struct BlockUsages {
  struct Effect {
    Usage usage = Usage::kNone;
    uint32_t left = 0;  // Of what was held at the block's start.
  };
  // By the block, the registers, and which of them are still held.
  absl::flat_hash_map<std::array<uint32_t, 3>, Effect> known;
};

// `route` is the blocks that the wave has entered, from that of the read. Past them it may go anywhere.
Usage UsageOfResult(const LaneSlice& slice, uint32_t read, std::span<const uint32_t> route, BlockUsages& blocks,
                    int64_t& work);

}  // namespace wavecnt::inline verifier
