// Fits the memory parameters of a timing model to traces, and says how far a replay is from its trace.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "sim/simulate.h"
#include "traces/rocprof.h"

namespace wavecnt::inline traces {

// One traced unit. The program and the function must outlive it.
struct Specimen {
  const Program* program = nullptr;
  const Function* function = nullptr;
  EngineTrace trace;
  SimulationOptions options;  // With its replay.
  // The part of each wave's path that counts, as shares of its length.
  double from = 0;
  double to = 1;
};

// Relative errors, as docs/accuracy.md defines them. Each is the mean over the specimens that have it.
inline constexpr std::array<std::string_view, 4> kFigureNames = {"busy", "profile", "loop", "life"};
using Figures = std::array<std::optional<double>, kFigureNames.size()>;

Figures ErrorsOf(const std::vector<Specimen>& specimens, const Timing& timing);

// Changes only those parameters that make a clear difference, and returns their names.
std::vector<std::string> Fit(const std::vector<Specimen>& specimens, Timing& timing);

}  // namespace wavecnt::inline traces
