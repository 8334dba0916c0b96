// Says which link of a hand-off through global memory is missing, and where it belongs.
#pragma once

#include "emulator/checks/faults.h"
#include "emulator/hand_offs/wave_order.h"
#include "emulator/setup.h"

namespace wavecnt::inline emulator {

// Two accesses to one byte.
struct GlobalClash {
  GlobalStamp earlier;
  GlobalStamp later;
  uint64_t address = 0;
  MissingLinks links;
  Evidence evidence = Evidence::kEstablished;
};

LoggedFault DescribeGlobalRace(const LaunchSetup& setup, const Visibility& visibility, const GlobalClash& clash);
LoggedFault DescribeStalePoll(const LaunchSetup& setup, const Visibility& visibility, const GlobalClash& clash);

}  // namespace wavecnt::inline emulator
