// What a run is asked to do, and what it sums up to.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "kernel/launch_settings.h"
#include "kernel/program.h"
#include "models/devices.h"
#include "sim/listener.h"

namespace wavecnt::inline sim {

class Recording;
class SharingMemo;
struct WhatIf;

struct ReplayedWave {
  uint32_t id = 0;
  int64_t simd = 0;
  Cycle start = 0;
  std::vector<uint32_t> instructions;
  std::optional<uint32_t> workgroup = {};  // If the trace shows which waves were launched together.
};

struct TripCount {
  std::string label;
  uint64_t count = 0;
  uint32_t header = kNowhere;  // If it is known, the label is only for messages.
};

// Where paths and addresses come from, if the user has given the kernel's data.
struct RunOnData {
  Recording* recording = nullptr;
  // For an edited copy of the recorded program: where a jump to one of that program's instructions lands.
  std::function<uint32_t(uint32_t)> landing = {};

  bool is_given() const { return recording != nullptr; }
};

struct SimulationOptions {
  std::optional<int> waves;  // For each SIMD.
  std::optional<int> simds;
  std::optional<int> workgroup_size;
  std::optional<WorkgroupShape> shape;  // A size alone means X,1,1,
  bool is_size_traced = false;          // ... unless it was counted in a trace, which does not show a shape.
  const Device* device = nullptr;
  std::optional<GridPoint> grid;
  std::optional<int> dynamic_lds_bytes;
  std::optional<int> clock_mhz;
  bool is_warm = false;  // The launch has just run on the same buffers.
  std::vector<TripCount> trips;
  std::vector<RegisterSetting> registers;
  std::vector<ArgumentSetting> arguments;
  std::vector<ReplayedWave> replay;  // In the order of their launch.
  std::optional<Cycle> origin;       // Where a replay's time counts from, if not its first issue.
  RunOnData data;
  const WhatIf* what_if = nullptr;
  SharingMemo* sharing_memo = nullptr;
  bool seeks_rare_workgroups = true;  // Those that are far longer than the rest.
  double sample_share = 1;            // Of the usual sample of a launch.
  bool replays_addresses = true;
  bool worst_case = false;
  std::optional<uint64_t> seed;
  uint64_t max_instructions = 100'000'000;
};

struct OccupancySummary {
  double waves_per_simd = 0;
  int64_t workgroups = 0;  // On a unit.
  std::string limit;       // "its LDS"
};

// Of a grid whose workgroups differ in length.
struct Imbalance {
  double longest_over_mean = 1;
  Cycle cycles_if_even = 0;  // Were each as long as the mean.
};

// Of a whole grid on a device.
struct LaunchSummary {
  std::string device;
  int64_t workgroups = 0;
  int64_t units = 0;  // Those that the device has, each of which runs whole workgroups.
  double rounds = 0;
  std::optional<Imbalance> imbalance;
  double sampled = 1;  // The share of the busiest unit's work that was run.
  Cycle cycles = 0;
  double clock_mhz = 0;
  double overhead_microseconds = 0;
  double microseconds = 0;
  double flops = 0;
  double lds_bytes = 0;
  std::array<double, kMemoryLevelCount> bytes = {};
};

struct RunWarning {
  uint32_t instruction = 0;
  std::string message;
};

struct RunSummary {
  Cycle cycles = 0;
  Cycle wave_cycles = 0;  // The waves' lifetimes, summed.
  int waves = 0;
  int simds = 0;
  std::array<double, kPipeCount> utilisation = {};
  std::optional<OccupancySummary> occupancy;
  std::optional<LaunchSummary> launch;
  std::vector<std::string> assumptions;
  std::vector<RunWarning> warnings;
  std::string stopped;  // Why the run was cut short, if it was.
  bool met_unchecked = false;
  bool is_steered_by_data = false;  // What it loads may change a branch or an address.
};

}  // namespace wavecnt::inline sim
