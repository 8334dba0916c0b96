// Sorts a kernel's accesses to global memory by the part that each may play in a hand-off.
#pragma once

#include <vector>

#include "analysis/signal_reads.h"
#include "driver/trials/steering.h"

namespace wavecnt::inline driver {

// Whether any access looks made for a flag, a counter or a lock. It is quick.
bool MaySignal(const Program& program, const Function& code, SignalReads& reads);
// Whether every workgroup would store to one place, if it came there. No data has a say in that.
bool IsCommonStore(const Operation& op, const AccessSteering& access, const Steering& steering);

// Each list is of instructions, in their order.
struct HandOffShape {
  HandOffShape(const Program& program, const Function& code, const Steering& steering, SignalReads& reads);

  std::vector<uint32_t> polls;
  std::vector<uint32_t> signals;  // Those, and the atomics that count arrivals.
  std::vector<uint32_t> looks;    // Other reads that may be atomic, and are tested.
  std::vector<uint32_t> flags;    // The writes that one of those may see, or that look made for another kernel's.
  std::vector<uint32_t> data_writes;
  std::vector<uint32_t> data_reads;
  PointerSet signalled = 0;  // By the signals and the looks.
  PointerSet written = 0;
  PointerSet exchanged = 0;  // Data is written through these, and also read or added to.
  // All such reads are of a thread's own element, which it then writes back, and no barrier follows.
  bool only_updates_in_place = false;
};

}  // namespace wavecnt::inline driver
