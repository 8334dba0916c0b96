#include "sim/launch.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "analysis/launch_shape.h"
#include "analysis/occupancy.h"
#include "kernel/input_error.h"
#include "sim/what_if.h"
#include "support/divide_up.h"

namespace wavecnt::inline sim {
namespace {

// "256", or "16,16,1".
std::string ShapeText(const WorkgroupShape& shape) {
  return shape[1] * shape[2] == 1 ? std::to_string(shape[0]) : fmt::format("{}", fmt::join(shape, ","));
}

class Planner {
 public:
  Planner(const Program& program, const Function& function, const KernelMetadata* metadata, const Timing& timing,
          const SimulationOptions& options)
      : program_(program), function_(function), metadata_(metadata), timing_(timing), options_(options) {}

  Launch Plan() && {
    const bool replays = !options_.replay.empty();
    launch_.dynamic_lds_bytes =
        options_.dynamic_lds_bytes || metadata_ == nullptr ? options_.dynamic_lds_bytes : metadata_->dynamic_lds_bytes;
    int threads = options_.workgroup_size.value_or(metadata_ != nullptr && !replays ? metadata_->workgroup_size : 0);
    if (options_.grid && !options_.workgroup_size && (metadata_ == nullptr || !metadata_->required_shape)) {
      const char* why = threads == 0 ? "one wave's" : "the most that the metadata allows";
      threads = threads == 0 ? program_.target.wave_size : threads;
      launch_.assumptions.push_back(
          fmt::format("a workgroup has {} threads, {}; set it with --workgroup-size", threads, why));
    }
    if (const std::optional<WorkgroupShape> stated = StatedShape(); stated && metadata_ != nullptr && !replays)
      CheckAgainstMetadata(*stated, threads);
    launch_.group_waves = DivideUp(threads, program_.target.wave_size);
    launch_.spans_halves =
        timing_.lds_far_percent != 0 && function_.descriptor && function_.descriptor->workgroup_processor_mode;
    if (replays) {
      PlaceReplay();
    } else {
      PlaceWaves();
    }
    const auto all_threads = static_cast<int>(
        std::min<size_t>(launch_.waves.size() * static_cast<size_t>(program_.target.wave_size), kMostWorkgroupThreads));
    SetShape(threads > 0 ? std::min(threads, kMostWorkgroupThreads) : all_threads);
    return std::move(launch_);
  }

 private:
  std::optional<WorkgroupShape> StatedShape() const {
    if (options_.shape || !options_.workgroup_size || options_.is_size_traced) return options_.shape;
    return WorkgroupShape{*options_.workgroup_size, 1, 1};
  }

  // Without a grid, fewer threads than a kernel requires are a way to look at some of its lanes.
  void CheckAgainstMetadata(const WorkgroupShape& stated, int threads) {
    const std::optional<WorkgroupShape>& required = metadata_->required_shape;
    const int most = metadata_->workgroup_size;
    const auto refuse = [&](const std::string& rule) {
      throw InputError(program_.path(), program_.line(function_.entry()),
                       fmt::format("{} {}, not {}; see --workgroup-size", function_.name, rule, ShapeText(stated)));
    };
    if (!required && most > 0 && threads > most) refuse(fmt::format("allows workgroups of at most {} threads", most));
    if (!required || stated == *required) return;
    const std::string rule = fmt::format("requires workgroups of {} threads", ShapeText(*required));
    if (threads == most && stated[0] == threads) {
      launch_.assumptions.push_back(
          fmt::format("--workgroup-size {} is only a count, since the kernel {}", threads, rule));
    } else if (threads < most && !options_.grid) {
      launch_.assumptions.push_back(fmt::format("--workgroup-size holds, although the kernel {}", rule));
    } else {
      refuse(rule);
    }
  }

  void PlaceReplay() {
    std::set<int> simds;
    for (const ReplayedWave& wave : options_.replay) {
      const auto simd = static_cast<int>(wave.simd % timing_.simds);
      launch_.waves.push_back({.id = wave.id, .simd = simd, .start = wave.start, .replay = &wave});
      simds.insert(simd);
    }
    std::ranges::stable_sort(launch_.waves, {}, &WaveLaunch::start);
    std::map<size_t, uint32_t> members;
    size_t started = 0;
    for (WaveLaunch& wave : launch_.waves) {
      const size_t by_start = launch_.group_waves > 0 ? started++ / static_cast<size_t>(launch_.group_waves) : 0;
      wave.workgroup = wave.replay->workgroup ? *wave.replay->workgroup : by_start;
      wave.number = members[wave.workgroup]++;
    }
    launch_.simds = static_cast<int>(simds.size());
    if (options_.replays_addresses) launch_.slots = timing_.wave_slots;
    launch_.joins_on_start = launch_.group_waves == 0 && !options_.replay.front().workgroup;
  }

  void PlaceWaves() {
    const int64_t simds =
        std::min<int64_t>(options_.simds.value_or(SimdsOfWorkgroup(program_, function_, timing_)), timing_.simds);
    const int64_t group = std::max<int64_t>(launch_.group_waves, 1);
    int64_t waves = group;
    if (function_.descriptor || options_.grid || launch_.dynamic_lds_bytes) waves = Resident(simds, group);
    if (options_.what_if != nullptr && options_.what_if->resident_workgroups)
      waves = *options_.what_if->resident_workgroups * group;
    if (options_.waves) {
      if (launch_.occupancy && *options_.waves * simds > waves)
        launch_.assumptions.push_back(fmt::format("--waves holds, although {} would allow only {} waves on the unit",
                                                  launch_.occupancy->limit, waves));
      waves = *options_.waves * simds;
      if (options_.grid) waves = std::max(group, waves / group * group);
      launch_.occupancy = {0, 0, "--waves"};
    } else if (launch_.occupancy && !options_.grid) {
      launch_.assumptions.push_back(
          fmt::format("{} waves are resident, limited by {}; set it with --waves", waves, launch_.occupancy->limit));
    } else if (!launch_.occupancy) {
      launch_.assumptions.push_back(fmt::format("with no kernel descriptor, {} alone; set it with --waves",
                                                waves == 1 ? "one wave runs" : "one workgroup runs"));
    }
    if (launch_.occupancy) {
      launch_.occupancy->waves_per_simd = static_cast<double>(waves) / static_cast<double>(simds);
      launch_.occupancy->workgroups = DivideUp(waves, group);
    }
    const int64_t together = launch_.group_waves > 0 ? launch_.group_waves : waves;
    for (int64_t wave = 0; wave < waves; ++wave) {
      launch_.waves.push_back({static_cast<uint32_t>(wave), static_cast<int>(wave % simds),
                               wave * timing_.wave_launch_gap, static_cast<size_t>(wave / together),
                               static_cast<uint32_t>(wave % together)});
    }
    launch_.simds = static_cast<int>(std::min(simds, waves));
    launch_.unit_simds = simds;
  }

  int64_t Resident(int64_t simds, int64_t group) {
    Descriptor descriptor = function_.descriptor.value_or(Descriptor());
    descriptor.lds_bytes += launch_.dynamic_lds_bytes.value_or(0);
    const Occupancy occupancy = OccupancyOf(program_, function_, descriptor, timing_, simds, group);
    if (!occupancy.fits && (options_.grid || options_.device != nullptr || launch_.dynamic_lds_bytes)) {
      const std::string need =
          occupancy.limit == "its LDS"
              ? fmt::format("it needs {} bytes of LDS, and a workgroup can have {}", descriptor.lds_bytes,
                            std::min<int64_t>(MostLdsBytes(program_.target), timing_.lds_bytes))
              : fmt::format("{} leave no room for a workgroup of {} waves; see --workgroup-size", occupancy.limit,
                            group);
      throw InputError(
          program_.path(), program_.line(function_.entry()),
          fmt::format("{} does not fit {}: {}", function_.name,
                      options_.device != nullptr ? options_.device->name : program_.target.gpu->name, need));
    }
    if (!occupancy.fits)
      launch_.assumptions.push_back(fmt::format("one workgroup runs, although {} would not let it", occupancy.limit));
    const bool uses_lds =
        program_.HasOperation(function_, [](const Operation& op) { return op.Has(Trait::kTouchesLds); });
    if (uses_lds && descriptor.lds_bytes == 0 && !launch_.dynamic_lds_bytes && !options_.waves)
      launch_.assumptions.emplace_back(
          "LDS does not limit occupancy, since the kernel uses it but declares none; give its dynamic size with --lds");
    launch_.occupancy = {0, 0, occupancy.limit};
    return occupancy.waves;
  }

  void SetShape(int threads) {
    // A bare replay needs no shape, and its program may hold only a part of the function's code.
    if (!options_.replay.empty() && !options_.replays_addresses) {
      launch_.shape = {threads, 1, 1};
      return;
    }
    const auto [shape, source] = ChooseShape(program_, function_, metadata_, {StatedShape(), threads});
    launch_.shape = shape;
    if (source == ShapeSource::kGuessed && shape[1] > 1 && options_.replays_addresses)
      launch_.assumptions.push_back(
          fmt::format("a workgroup is {} by {} threads; set it with --workgroup-size X,Y", shape[0], shape[1]));
  }

  const Program& program_;
  const Function& function_;
  const KernelMetadata* metadata_;
  const Timing& timing_;
  const SimulationOptions& options_;
  Launch launch_;
};

}  // namespace

Launch PlanLaunch(const Program& program, const Function& function, const KernelMetadata* metadata,
                  const Timing& timing, const SimulationOptions& options) {
  return Planner(program, function, metadata, timing, options).Plan();
}

DealtGrid DealGrid(const Launch& launch, const Timing& timing, const SimulationOptions& options) {
  return {*options.grid, UnitsOf(*options.device) * timing.simds / launch.unit_simds, options.device->dies,
          std::ssize(launch.waves) / launch.group_waves};
}

}  // namespace wavecnt::inline sim
