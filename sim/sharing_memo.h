// Keeps what workgroups were found to share, from one run of a launch to the next. To find that is most of the work
// of a short launch, and few of the changes that advice tries bear on it.
#pragma once

#include <optional>

#include "sim/sharing.h"

namespace wavecnt::inline sim {

// Only for runs of one kernel and grid, with the same addresses.
class SharingMemo {
 public:
  // It keeps the first result, which holds while a unit has as many workgroups.
  template <typename Find>
  Sharing For(const DealtGrid& grid, const Find& find) {
    if (sharing_) return grid.resident == resident_ ? *sharing_ : find();
    resident_ = grid.resident;
    return sharing_.emplace(find());
  }

 private:
  std::optional<Sharing> sharing_;
  int64_t resident_ = 0;
};

}  // namespace wavecnt::inline sim
