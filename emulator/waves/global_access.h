// Does the part of a memory instruction that lies in global memory. A write changes it at once, and
// hand_offs/ says who may not see that.
#pragma once

#include "emulator/each_lane.h"
#include "emulator/memory/addresses.h"
#include "emulator/waves/state.h"

namespace wavecnt::inline emulator {

class GlobalAccess {
 public:
  GlobalAccess(RunState& workgroup, const EmulatedWave& wave, const RunStep& step, int bytes,
               const AccessAddresses& where)
      : workgroup_(workgroup), wave_(wave), step_(step), where_(where), bytes_(bytes) {}

  // What is dropped, or lies outside every buffer, reads as 0.
  void Load(Payload& payload, PayloadTwins& twins);
  void Store(const Payload& payload);
  void Update(Payload& payload, PayloadTwins& twins);

 private:
  uint64_t FirstAddress(LaneSet lanes) const { return lanes == 0 ? 0 : where_.address[FirstLaneOf(lanes)]; }
  // Null if the instruction can be in no race.
  GlobalRaces* BeginWatch();
  void KeepOldBytes() const;
  bool Read(size_t lane, uint8_t* into);
  bool Write(size_t lane, const uint8_t* from);
  void DoubtOverrun(const Payload& payload, PayloadTwins& twins);
  void ReportOutside(size_t lane);
  LoggedFault DescribeOutside(size_t lane) const;

  RunState& workgroup_;
  const EmulatedWave& wave_;
  const RunStep& step_;
  const AccessAddresses& where_;
  int bytes_;
};

}  // namespace wavecnt::inline emulator
