// Finishes a wave's memory instructions: when a wait forces them, or sooner if the schedule chooses.
#pragma once

#include "emulator/waves/state.h"

namespace wavecnt::inline emulator {

// Does to LDS what one part of the instruction does.
void MoveLdsBytes(const RunStep& step, const LocalAccess& access, LocalMemory& lds, Payload& payload);

class Landing final : public FlightQueues::Listener {
 public:
  Landing(RunState& workgroup, EmulatedWave& wave) : workgroup_(workgroup), wave_(wave) {}

  void Wait(const Waits& waits);
  // The wave's ds_* instructions do their work in LDS, though their results need not be back.
  void PassThroughLds();
  // Reports the use of a register that a load has yet to write, and goes on as if that had been waited for.
  void CheckRegisters(const RunStep& step);
  // For a flight that has just been added.
  void FinishEarlyIfChosen(MemoryFlight& flight);
  void Finish(MemoryFlight& flight) override;

 private:
  void ReachLds(MemoryFlight& flight);
  // The queues on which the flight keeps the step from one of its registers; and that register.
  QueueSet Blocking(const MemoryFlight& flight, const RunStep& step, const Operand*& blocked) const;

  RunState& workgroup_;
  EmulatedWave& wave_;
};

}  // namespace wavecnt::inline emulator
