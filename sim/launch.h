// Which waves a run has: from the flags, or from what the kernel's resources let a compute unit hold.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/simulate.h"

namespace wavecnt {

struct WaveLaunch {
  uint32_t id = 0;
  int simd = 0;
  Cycle start = 0;
  size_t workgroup = 0;
  const ReplayedWave* replay = nullptr;
};

struct Launch {
  std::vector<WaveLaunch> waves;  // Oldest first.
  int simds = 1;                  // That have a wave.
  bool joins_on_start = false;    // A barrier waits only for the waves that have started.
  std::string explanation;        // If the number of waves was not given.
};

Launch PlanLaunch(const Program& program, const Function& function, const KernelMetadata* metadata,
                  const Timing& timing, const SimulationOptions& options);

}  // namespace wavecnt
