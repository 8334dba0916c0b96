// Another place in LDS for each byte of an array, which may spread an access over more banks.
//
//   float tile[32][32];     tile[row][column]
//   padded by 4 bytes       float tile[32][33];
//   swizzled                tile[row][column ^ row]
#pragma once

#include <cstdint>

#include "models/target.h"
#include "sim/accesses.h"

namespace wavecnt::inline sim {

struct LdsLayout {
  uint32_t begin = 0;  // Of the array.
  uint32_t row_bytes = 1;
  uint32_t padding = 0;  // After each row.
  // Chunk `c` of row `r` goes to c ^ (r / rows_alike % chunks). With one chunk, nothing moves.
  uint32_t chunk_bytes = 1;
  uint32_t chunks = 1;
  uint32_t rows_alike = 1;

  uint32_t Moved(uint32_t address) const;
};

// The cycles that bank conflicts add to an access whose addresses are known, once its array has this layout.
Cycle ConflictCyclesWith(const LdsLayout& layout, const Target& target, const Operation& op, const Access& access);

}  // namespace wavecnt::inline sim
