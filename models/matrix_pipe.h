// The spacing that matrix instructions give a hazard in fact, where LLVM and AMD's tables count each as one.
//
//   v_mfma ... v[8:11], ...      4 passes; a read of its result needs 7 wait states
//   v_mfma ...                   cannot start before the pipe is free, 4 wait states after the first
//   v_mfma ...                   8
//   v_add_f32 v20, v8, v8        2 instructions stand between, and 8 wait states
//
// No manual promises this, so a hazard that only this covers is disputed, and is still padded.
#pragma once

#include <cstdint>

#include "models/hazards.h"

namespace wavecnt::inline models {

class PipeSpacing {
 public:
  PipeSpacing() = default;
  explicit PipeSpacing(const Operation& producer);

  // `progress` is what the row itself counts for `op`.
  void Pass(const Hazard& row, const Operation& producer, const Operation& op, int progress);
  // Keeps the lesser of two paths. Returns whether that changed it.
  bool Join(const PipeSpacing& other);
  // Whether the spacing is enough for a pair of which the row asks `needed`.
  bool Covers(const Hazard& row, const HazardPair& pair, int needed) const;

  bool operator==(const PipeSpacing&) const = default;

 private:
  int StartOf(const Operation& op) const;

  uint8_t elapsed_ = 0;
  uint8_t free_at_ = 0;  // The soonest that another MFMA starts on the pipe of the last one.
  bool is_xdl_ = false;  // Which pipe that is.
  bool has_matrix_between_ = false;
};

}  // namespace wavecnt::inline models
