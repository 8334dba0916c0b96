// Runs one function's waves on a compute unit, in time.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/arguments.h"
#include "analysis/loops.h"
#include "models/timing.h"
#include "sim/assumptions.h"
#include "sim/run_options.h"

namespace wavecnt::inline sim {

// The loop that holds the label. In a binary the name may also be the address at which loops start, as reports give it.
std::vector<uint32_t> LoopsNamed(const Program& program, const Loops& loops, const std::string& name);

// The cycles that some waves of one SIMD take to run a path side by side. The program needs no functions.
Cycle ReplayCycles(const Program& program, const Function& function, const Timing& timing,
                   const std::vector<uint32_t>& path, uint32_t waves);

class Simulator {
 public:
  // Throws InputError if a trip count or an annotation names no loop.
  Simulator(const Program& program, Timing timing, SimulationOptions options);

  const Loops& loops() const { return loops_; }
  const Timing& timing() const { return timing_; }

  // The trip counts stay those that it was made with.
  void SetOptions(SimulationOptions options) { options_ = std::move(options); }

  // Throws InputError if an argument does not fit the kernel, or the kernel does not fit the device.
  RunSummary Run(const Function& function, const std::vector<Listener*>& listeners) const;

 private:
  ArgumentBytes ArgumentsOf(const Function& function, const KernelMetadata* metadata) const;

  const Program& program_;
  Timing timing_;
  SimulationOptions options_;
  Loops loops_;
  std::vector<std::optional<uint64_t>> trips_;
};

}  // namespace wavecnt::inline sim
