// What has gone wrong in a run, as a finding.
#pragma once

#include <string>

#include "emulator/run_kernel.h"
#include "verifier/finding.h"

namespace wavecnt::inline driver {

// Its message names the workgroup, where that makes a difference.
Finding FindingOfFault(const Program& program, uint32_t kernel, const RunFault& fault, const GridPoint& grid);

// What follows --arg, such that it is read back as the same bits.
std::string ArgumentOptionText(const ArgumentSetting& setting);

}  // namespace wavecnt::inline driver
