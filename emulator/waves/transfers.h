// Issues a memory instruction: finds its addresses, moves its data, and puts it in flight.
#pragma once

#include "emulator/memory/addresses.h"
#include "emulator/waves/landing.h"

namespace wavecnt::inline emulator {

class Transfers {
 public:
  explicit Transfers(WorkgroupState& workgroup) : workgroup_(workgroup) {}

  void Issue(EmulatedWave& wave, const Step& step);

 private:
  void FollowAddresses(EmulatedWave& wave, const Step& step);
  void FollowData(EmulatedWave& wave, const Step& step);
  void InGlobalMemory(EmulatedWave& wave, const Step& step);
  void NotePoll(EmulatedWave& wave, const Step& step);
  void LandNow(EmulatedWave& wave, const Step& step);
  void LandLater(EmulatedWave& wave, const Step& step, Flight& flight);

  WorkgroupState& workgroup_;
  // Of the present instruction.
  LaneAddresses where_;
  Payload payload_ = {};
  PayloadTwins twins_;
};

}  // namespace wavecnt::inline emulator
