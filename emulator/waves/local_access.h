// Does the parts of a memory instruction that lie in LDS or in scratch.
#pragma once

#include "emulator/memory/addresses.h"
#include "emulator/waves/state.h"

namespace wavecnt::inline emulator {

class LocalTransfer {
 public:
  LocalTransfer(RunState& workgroup, EmulatedWave& wave, const RunStep& step, const MemoryStep& memory,
                const AccessAddresses& where, Payload& payload, PayloadTwins& twins)
      : workgroup_(workgroup),
        wave_(wave),
        step_(step),
        memory_(memory),
        where_(where),
        payload_(payload),
        twins_(twins) {}

  void InScratch();
  void InLds() {
    BeginInLds();
    MoveInLds();
  }
  // Its two halves, for an access that is moved in many pieces.
  void BeginInLds();
  void MoveInLds();
  // The lanes of one part that the hardware does not drop. The others read 0.
  LaneSet KeptInLds(size_t part);

 private:
  void OrderGlobalMemory(uint64_t seen_waves, WaveOrder& order) const;
  DoubtId UnsetAt(const LocalMemory& memory, uint32_t address);
  void Move(LocalMemory& memory, const LocalAccess& access, LdsUse use);
  // The lanes that reach past the LDS of the launch.
  LaneSet Overrunning(size_t part) const;
  void CheckBounds(const LocalAccess& access, LaneSet overrunning);

  RunState& workgroup_;
  EmulatedWave& wave_;
  const RunStep& step_;
  const MemoryStep& memory_;
  const AccessAddresses& where_;
  Payload& payload_;
  PayloadTwins& twins_;
  std::array<LaneSet, 2> overrunning_ = {};
};

}  // namespace wavecnt::inline emulator
