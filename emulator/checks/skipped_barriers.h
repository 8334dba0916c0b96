// Finds a workgroup's barrier that some of its waves have skipped.
//
// Waves may meet at different barrier instructions on purpose, as when each has a role or one half runs a step behind
// the other. They have taken as many by the end, or those with fewer have only left early. So a barrier is blamed only
// when a wave with fewer has gone past it, to an access to LDS, or to a barrier or a global access that its partners
// make too.
#pragma once

#include <absl/container/flat_hash_set.h>

#include <vector>

#include "emulator/checks/faults.h"

namespace wavecnt::inline emulator {

class SkippedBarriers {
 public:
  void Start(size_t waves);
  void TouchLds(size_t wave, uint32_t at) { members_[wave].last_access = at; }
  void TouchGlobal(size_t wave, uint32_t at) { members_[wave].last_global = at; }
  void Signal(size_t wave, uint32_t at);
  void Release();
  // Once every wave has ended.
  void Report(const Program& program, WorkgroupFaults& faults) const;

 private:
  struct Arrivals {
    uint64_t count = 0;
    uint32_t at = kNowhere;           // Of the barrier that has yet to complete.
    uint32_t last_access = kNowhere;  // To LDS, since its last barrier.
    uint32_t last_global = kNowhere;
    absl::flat_hash_set<uint32_t> taken;
  };

  // Where a wave has got to while another waits at `barrier`, if it has passed that by. `place` is the barrier that it
  // is at, or kNowhere if it has ended. Nothing if it has only left early.
  static std::optional<std::pair<uint32_t, std::string_view>> Sequel(uint32_t barrier, const Arrivals& waiter,
                                                                     uint32_t place, const Arrivals& skipper);

  std::vector<Arrivals> members_;
  // The first few times that the waves were not all at one instruction: where each was, or kNowhere if it had ended.
  std::vector<std::vector<uint32_t>> partings_;
};

}  // namespace wavecnt::inline emulator
