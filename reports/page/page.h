// A simulation's report as one HTML page that needs nothing else.
#pragma once

#include <string>
#include <vector>

#include "reports/render_simulation.h"

namespace wavecnt::inline reports {

// The report must have its listings and timelines.
std::string SimulationPage(const SimulateReport& report, const DiffReport* diff);

// A page with no script, around some markup.
std::string PlainPage(const std::string& body);

}  // namespace wavecnt::inline reports
