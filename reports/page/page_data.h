// What the page's scripts read. It is no interface: it changes with them.
#pragma once

#include <string>
#include <vector>

#include "reports/render_simulation.h"

namespace wavecnt::inline reports {

// As JSON in valid UTF-8.
std::string PageData(const SimulateReport& report, const DiffReport* diff);

}  // namespace wavecnt::inline reports
