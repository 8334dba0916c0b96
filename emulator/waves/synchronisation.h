// A wave at a barrier instruction, and at its end, which counts as an arrival.
#pragma once

#include "emulator/waves/state.h"

namespace wavecnt::inline emulator {

class Synchronisation {
 public:
  Synchronisation(RunState& workgroup, EmulatedWave& wave) : workgroup_(workgroup), wave_(wave) {}

  // False if the wave must wait, and then try the same step again.
  bool Run(const RunStep& step);
  void End();

 private:
  void Signal(const RunStep& step, size_t barrier);
  bool Pass(const RunStep& step, size_t barrier);
  void Release(size_t barrier);

  RunState& workgroup_;
  EmulatedWave& wave_;
};

}  // namespace wavecnt::inline emulator
