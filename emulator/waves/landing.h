// Finishes a wave's memory instructions: when a wait forces them, or sooner if the schedule chooses.
#pragma once

#include "emulator/waves/state.h"

namespace wavecnt::inline emulator {

// Does to LDS what one part of the instruction does.
void MoveLdsBytes(const Step& step, const LocalAccess& access, LocalMemory& lds, Payload& payload);

class Landing final : public InFlight::Listener {
 public:
  Landing(WorkgroupState& workgroup, EmulatedWave& wave) : workgroup_(workgroup), wave_(wave) {}

  void Wait(const Waits& waits);
  // Reports the use of a register that a load has yet to write, and goes on as if that had been waited for.
  void CheckRegisters(const Step& step);
  // For a flight that has just been added.
  void FinishEarlyIfChosen(Flight& flight);
  void Finish(Flight& flight) override;

 private:
  void ReachLds(Flight& flight);
  // The queues on which the flight keeps the step from one of its registers; and that register.
  QueueSet Blocking(const Flight& flight, const Step& step, const Operand*& blocked) const;

  WorkgroupState& workgroup_;
  EmulatedWave& wave_;
};

}  // namespace wavecnt::inline emulator
