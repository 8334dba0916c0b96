#include "models/devices.h"

#include <algorithm>
#include <array>
#include <string>

#include "support/scan.h"

namespace wavecnt::inline models {
namespace {

// The first with a GPU is its usual one. An MI250 or MI250X is two devices, and its row is one of them.
// Of the bandwidths, the MI300X's were measured by mt4g and the MI350X's DRAM by how-to-optimize-in-flydsl. The
// MI300A's DRAM is by gpu-benches, and its MALL is that of six of the MI300X's eight dies. The rest
// are assumed to be a like share of the data sheet's.
constexpr auto kDevices = std::to_array<Device>({
    {"mi250x", "gfx90a", 110, 1, 8, 0, 1700, 0, 1350},
    {"mi250", "gfx90a", 104, 1, 8, 0, 1700, 0, 1350},
    {"mi210", "gfx90a", 104, 1, 8, 0, 1700, 0, 1350},
    {"mi300x", "gfx942", 304, 8, 4, 256, 2100, 5800, 3960},
    {"mi300a", "gfx942", 228, 6, 4, 256, 2100, 4350, 3000},
    {"mi308x", "gfx942", 80, 4, 4, 256, 1420, 5800, 3700, true},
    {"mi325x", "gfx942", 304, 8, 4, 256, 2100, 5800, 4480},
    {"mi355x", "gfx950", 256, 8, 4, 256, 2400, 8000, 6300},
    {"mi350x", "gfx950", 256, 8, 4, 256, 2200, 8000, 6300},
    {"rx7900xtx", "gfx1100", 96, 1, 6, 96, 2500, 2300, 880},
    {"rx7900xt", "gfx1100", 84, 1, 6, 80, 2400, 1900, 730},
    {"rx7900gre", "gfx1100", 80, 1, 6, 64, 2245, 1500, 530},
    {"rx7800xt", "gfx1101", 60, 1, 4, 64, 2430, 1500, 570},
    {"rx7700xt", "gfx1101", 54, 1, 2, 48, 2544, 1150, 400},
    {"rx7600", "gfx1102", 32, 1, 2, 32, 2655, 800, 265},
    {"rx7600xt", "gfx1102", 32, 1, 2, 32, 2755, 800, 265},
    {"rx9070xt", "gfx1201", 64, 1, 8, 64, 2970, 1900, 590},
    {"rx9070", "gfx1201", 56, 1, 8, 64, 2520, 1900, 590},
    {"rx9060xt", "gfx1200", 32, 1, 4, 32, 3130, 950, 295},
    // RDNA2
    {"rx6900xt", "gfx1030", 80, 1, 4, 128, 2250, 1500, 470},
    {"rx6950xt", "gfx1030", 80, 1, 4, 128, 2310, 1500, 530},
    {"rx6800xt", "gfx1030", 72, 1, 4, 128, 2250, 1500, 470},
    {"rx6800", "gfx1030", 60, 1, 4, 128, 2105, 1500, 470},
    {"rx6700xt", "gfx1031", 40, 1, 3, 96, 2581, 1150, 350},
    {"rx6750xt", "gfx1031", 40, 1, 3, 96, 2600, 1150, 400},
    {"rx6600xt", "gfx1032", 32, 1, 2, 32, 2589, 750, 235},
    {"rx6650xt", "gfx1032", 32, 1, 2, 32, 2635, 750, 260},
    {"rx6600", "gfx1032", 28, 1, 2, 32, 2491, 750, 205},
    // Radeon Pro
    {"v620", "gfx1030", 72, 1, 4, 128, 2200, 1500, 470},
    {"w6800", "gfx1030", 60, 1, 4, 128, 2320, 1500, 470},
    {"w6600", "gfx1032", 28, 1, 2, 32, 2903, 750, 205},
    {"w7900", "gfx1100", 96, 1, 6, 96, 2495, 2300, 795},
    {"w7800", "gfx1100", 70, 1, 6, 64, 2525, 1500, 530},
    {"w7700", "gfx1101", 48, 1, 4, 64, 2600, 1500, 530},
    {"r9700", "gfx1201", 64, 1, 8, 64, 2920, 1900, 590},
    // Strix Halo
    {"8060s", "gfx1151", 40, 1, 2, 32, 2900, 800, 235},
    {"8050s", "gfx1151", 32, 1, 2, 32, 2800, 800, 235},
});

}  // namespace

std::span<const Device> AllDevices() { return kDevices; }

const Device* FindDevice(std::string_view name) {
  std::string plain = Lowercase(name);
  std::erase_if(plain, [](char letter) { return letter == ' ' || letter == '-' || letter == '_'; });
  const auto* found = std::ranges::find(kDevices, plain, &Device::name);
  return found == kDevices.end() ? nullptr : found;
}

bool Runs(const Device& device, const Gpu& gpu) {
  if (!gpu.name.ends_with("-generic")) return device.gpu == gpu.name;
  const Gpu& own = *FindGpu(device.gpu);
  return own.family == gpu.family || own.timing_model == gpu.timing_model;
}

const Device* UsualDevice(const Gpu& gpu) {
  const auto* found = std::ranges::find_if(kDevices, [&](const Device& device) { return Runs(device, gpu); });
  return found == kDevices.end() ? nullptr : found;
}

int UnitsOf(const Device& device) {
  return device.compute_units / (DefaultTarget(*FindGpu(device.gpu)).Has(Capability::kWorkgroupProcessor) ? 2 : 1);
}

Timing TimingOf(const Device& device, int64_t clock_mhz) {
  Timing timing = BuiltInTiming(*FindGpu(device.gpu));
  const int units = UnitsOf(device);
  SetClock(timing, clock_mhz > 0 ? clock_mhz : device.clock_mhz);
  if (device.has_power_to_spare) timing.matrix_clock_drop = 0;
  SetL2Share(timing, (int64_t{device.l2_mib} << 20) * device.dies / units);
  timing.mall_bytes = (int64_t{device.mall_mib} << 20) / units;
  const auto share = [&](int gb_per_s) { return 1000.0 * gb_per_s / static_cast<double>(timing.clock_mhz * units); };
  if (device.mall_mib > 0) timing.mall_bytes_per_cycle = share(device.mall_gb_per_s);
  timing.dram_bytes_per_cycle = share(device.dram_gb_per_s);
  return timing;
}

}  // namespace wavecnt::inline models
