// The device that a program is timed on, and the timing model that follows from it and from the options.
#pragma once

#include <vector>

#include "driver/input.h"

namespace wavecnt::inline driver {

// These throw InputError.

// Those that the device runs, if one is named. Text that names no GPU is read for the device's.
void ForEachProgramForDevice(const Buffer& input, const Options& options, const ProgramVisitor& visit,
                             const UnreadListener& on_unread = {});
std::vector<Program> ReadProgramsForDevice(const Buffer& input, const Options& options);

// The one that is named, or with a grid the usual one for the program's GPU. Otherwise null.
const Device* DeviceFor(const Program& program, const SimulationOptions& options);

// The model file overrides the device, and --clock overrides both.
Timing TimingFor(const Program& program, const Options& options);

}  // namespace wavecnt::inline driver
