// Finds a path on which an entry really is still in flight at an instruction.
//
//   global_load_dword v1, ...
//   s_cbranch_scc1 .Luse          the state at .Luse says only that some path has no wait; this finds it
//   s_waitcnt vmcnt(0)
#pragma once

#include <vector>

#include "verifier/counters/in_flight.h"
#include "verifier/finding.h"

namespace wavecnt::inline verifier {

class RouteFinder {
 public:
  RouteFinder(const Program& program, const Function& function);

  // The path with the fewest blocks from the entry's producer to `consumer` on which it has no more younger events
  // than `pending` says. Empty if the search, or all the function's searches together, grow too long.
  std::vector<Stretch> Find(const Pending& pending, uint32_t consumer);

 private:
  const Function& function_;
  InFlightRules rules_;
  size_t steps_left_;
  std::vector<uint32_t> by_address_;  // The blocks, by their first instruction.
};

}  // namespace wavecnt::inline verifier
