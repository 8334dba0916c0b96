// Runs one function's waves on a compute unit, in time.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/loops.h"
#include "models/timing.h"
#include "sim/alu.h"
#include "sim/listener.h"

namespace wavecnt {

struct ReplayedWave {
  uint32_t id = 0;
  int64_t simd = 0;
  Cycle start = 0;
  std::vector<uint32_t> instructions;
};

struct TripCount {
  std::string label;
  uint64_t count = 0;
};

struct SimulationOptions {
  std::optional<int> waves;  // For each SIMD.
  std::optional<int> simds;
  std::optional<int> workgroup_size;
  std::vector<TripCount> trips;
  std::vector<RegisterSetting> registers;
  std::vector<ArgumentSetting> arguments;
  std::vector<ReplayedWave> replay;
  bool worst_case = false;
  std::optional<uint64_t> seed;
  uint64_t max_instructions = 100'000'000;
};

struct RunSummary {
  Cycle cycles = 0;
  Cycle wave_cycles = 0;  // The waves' lifetimes, summed.
  int waves = 0;
  int simds = 0;
  std::array<double, kPipeCount> utilisation = {};
  std::vector<std::string> assumptions;
  std::string stopped;  // Why the run was cut short, if it was.
  bool met_unchecked = false;
};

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

  // The trip counts stay those that it was made with.
  void SetOptions(SimulationOptions options) { options_ = std::move(options); }

  // Throws InputError if an argument's name is not in the kernel's metadata.
  RunSummary Run(const Function& function, const std::vector<Listener*>& listeners) const;

 private:
  const Program& program_;
  Timing timing_;
  SimulationOptions options_;
  Loops loops_;
  std::vector<KernelMetadata> metadata_;
  std::vector<std::optional<uint64_t>> trips_;
};

}  // namespace wavecnt
