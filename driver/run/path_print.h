// Tells whether a change to a launch steers the kernel, by comparing what a few workgroups do with it and without.
#pragma once

#include "emulator/watched_launch.h"

namespace wavecnt::inline driver {

// A hash of the jumps and the addresses at the start of the first and the middle workgroup. Throws UnfinishedRun.
uint64_t PathPrintOf(WatchedLaunch& launch);

}  // namespace wavecnt::inline driver
