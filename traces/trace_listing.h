// Assembly for the code that a trace lists, which has no labels and may leave out what never ran.
#pragma once

#include <string>
#include <vector>

#include "traces/rocprof.h"

namespace wavecnt::inline traces {

struct TraceListing {
  std::string text;             // It names no GPU.
  std::vector<uint32_t> lines;  // By row; 0 for one that is left out.
};

// From the row `entry` on, in its code object.
TraceListing ListTrace(const std::vector<TraceRow>& rows, uint32_t entry);

// Empty if the trace does not say.
std::string KernelNameAt(const std::vector<TraceRow>& rows, uint32_t entry);

}  // namespace wavecnt::inline traces
