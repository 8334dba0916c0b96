// What the report of a simulation gains once its kernels have run.
#pragma once

#include <string>
#include <vector>
#include "reports/render_simulation.h"

namespace wavecnt {

void AddNote(const std::string& note, SimulateReport& report);
void AddTimelineNotes(SimulateReport& report);
void AddOutline(const Program& program, const Function& function, const Loops& loops, KernelReport& kernel);

// The page's listing of these functions with their findings, for the report's last `kernels`.
void AddCodeView(const Program& program, const std::vector<uint32_t>& shown, size_t kernels, SimulateReport& report);

}  // namespace wavecnt
