// The program that a trace ran: from the code object beside it, or else from the trace's own listing.
#pragma once

#include <string>
#include <vector>

#include "driver/input.h"
#include "traces/rocprof.h"

namespace wavecnt::inline driver {

struct TracedProgram {
  Program program;
  uint32_t function = 0;
  std::vector<uint32_t> instructions;  // By row; kNowhere for one that the program lacks.
  std::vector<std::string> assumptions;

  // With the replay of these waves. Throws InputError if they ran code that the program lacks.
  SimulationOptions OptionsFor(const ThreadTrace& trace, const EngineTrace& engine, SimulationOptions options) const;
};

// For the kernel that this engine's first wave ran. Throws InputError.
TracedProgram LoadTracedProgram(const ThreadTrace& trace, const EngineTrace& engine, const Options& options);

}  // namespace wavecnt::inline driver
