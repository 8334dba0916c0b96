// Finds what to change in a kernel. Each adviser looks in the profile for room to gain, and only then runs its change.
#pragma once

#include "driver/advice/study.h"

namespace wavecnt::inline driver {

// Fills in the report's advice, and restates its headline. A run whose time means nothing gets none.
void Advise(WrittenRun run, KernelReport& report);

}  // namespace wavecnt::inline driver
