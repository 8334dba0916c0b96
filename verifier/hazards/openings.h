// Which rows of the hazard table are worth following from each instruction of a function.
//
//   v_mfma_f32_16x16x16_f16 a[0:3], v[0:1], v[2:3], a[0:3]     opens six rows, for up to 20 wait states
//   v_mfma_f32_16x16x16_f16 a[4:7], v[0:1], v[4:5], a[4:7]     could consume four, but has other registers
//   ...
//
// Nearly every instruction opens some row, and nearly all run out in the straight code after it. A look ahead shows
// that once, where the dataflow would carry them along on every visit.
#pragma once

#include <cstdint>
#include <vector>

#include "verifier/hazards/hazard_checks.h"

namespace wavecnt::inline verifier {

class Openings {
 public:
  Openings(const Program& program, const Function& function, const HazardTable& table);

  uint64_t RowsAt(uint32_t instruction) const { return rows_at_[instruction - first_]; }
  uint64_t rows() const { return rows_; }

 private:
  uint32_t first_ = 0;
  std::vector<uint64_t> rows_at_;
  uint64_t rows_ = 0;  // Of all the instructions together.
};

}  // namespace wavecnt::inline verifier
