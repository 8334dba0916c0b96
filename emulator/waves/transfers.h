// Issues a memory instruction: finds its addresses, moves its data, and puts it in flight.
#pragma once

#include "emulator/memory/addresses.h"
#include "emulator/waves/landing.h"

namespace wavecnt::inline emulator {

class Transfers {
 public:
  explicit Transfers(RunState& workgroup) : workgroup_(workgroup) {}

  void Issue(EmulatedWave& wave, const RunStep& step);

 private:
  void FollowAddresses(EmulatedWave& wave, const RunStep& step);
  void FollowData(EmulatedWave& wave, const RunStep& step);
  void InGlobalMemory(EmulatedWave& wave, const RunStep& step);
  void NotePoll(EmulatedWave& wave, const RunStep& step);
  void NotePollOfLds(EmulatedWave& wave, const RunStep& step) const;
  void ComputeWithLdsOperand(EmulatedWave& wave, const RunStep& step);
  void LandNow(EmulatedWave& wave, const MemoryStep& memory, std::span<const uint16_t> results);
  void LandLater(EmulatedWave& wave, const RunStep& step, MemoryFlight& flight);

  RunState& workgroup_;
  // Of the present instruction.
  AccessAddresses where_;
  Payload payload_ = {};
  PayloadTwins twins_;
};

}  // namespace wavecnt::inline emulator
