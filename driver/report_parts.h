// What the report of a simulation gains once its kernels have run.
#pragma once

#include <string>
#include <vector>

#include "reports/render_simulation.h"

namespace wavecnt::inline driver {

void AddNote(const std::string& note, SimulateReport& report);
void AddTimelineNotes(SimulateReport& report);
void AddOutline(const Program& program, const Function& function, const Loops& loops, KernelReport& kernel);

// Lets the search for races see the launch that is simulated.
void AdoptLaunch(const SimulationOptions& run, LaunchSettings& launch);

// The page's listing of the functions `shown`, with what verify-waits finds in them. The report's last kernels are the
// runs of `run`.
void AddCodeView(const Program& program, std::vector<uint32_t> shown, const std::vector<uint32_t>& run,
                 unsigned threads, SimulateReport& report);

}  // namespace wavecnt::inline driver
