// --trip names a loop of the old version, and holds for whatever that has become.
#pragma once

#include <vector>

#include "driver/function_pairs.h"

namespace wavecnt::inline driver {

class PairedTrips {
 public:
  explicit PairedTrips(std::vector<TripCount> given) : given_(std::move(given)), is_used_(given_.size()) {}

  // For a function that only one version has, and for the old side of a pair.
  std::vector<TripCount> Of(const Side& side);
  // For the new side. A loop that was not there before goes by its own label.
  std::vector<TripCount> After(const Side& before, const Side& after);

  // Throws InputError if one has named no loop.
  void RequireAllUsed(const std::string& path) const;

 private:
  std::vector<TripCount> given_;
  std::vector<bool> is_used_;
};

}  // namespace wavecnt::inline driver
