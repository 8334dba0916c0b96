// The products that --device names: how many compute units each has, and the memory that they share.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "models/timing.h"

namespace wavecnt::inline models {

struct Device {
  std::string_view name;
  std::string_view gpu;
  int compute_units;
  int dies;    // Each has an L2 of its own. Workgroups are dealt to them in turn.
  int l2_mib;  // Of one die.
  int mall_mib;
  int clock_mhz;      // The highest.
  int mall_gb_per_s;  // These two as a kernel can sustain them, which is less than on the data sheet.
  int dram_gb_per_s;
  bool has_power_to_spare = false;  // So few of its units are enabled that its clock never falls.
};

std::span<const Device> AllDevices();

// Case, spaces and dashes are ignored. Null if there is none.
const Device* FindDevice(std::string_view name);

// Whether code for this GPU runs on it.
bool Runs(const Device& device, const Gpu& gpu);

// The one to take when none is named. Null if no device runs the GPU's code.
const Device* UsualDevice(const Gpu& gpu);

// How many of the units that the timing model describes it has: compute units, or pairs of them on RDNA.
int UnitsOf(const Device& device);

// How many of those share an L2.
inline int UnitsOnDie(const Device& device) { return UnitsOf(device) / device.dies; }

// The model of the device's GPU, with its clock and with a unit's share of its caches and bandwidth.
// `clock_mhz` is 0 for the device's own.
Timing TimingOf(const Device& device, int64_t clock_mhz);

}  // namespace wavecnt::inline models
