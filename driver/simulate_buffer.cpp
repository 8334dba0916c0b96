#include "driver/simulate_buffer.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "driver/device_choice.h"
#include "driver/launch_check.h"
#include "driver/option_table.h"
#include "driver/report_parts.h"
#include "driver/run/timed_data.h"
#include "driver/simulate_kernel.h"
#include "traces/replay.h"

namespace wavecnt::inline driver {
namespace {

// A kernel with preloaded arguments has a second entry, where the GPU starts it. The first is for older firmware.
void DropFallbackEntries(const Program& program, std::vector<uint32_t>& functions) {
  std::map<std::string_view, uint32_t> preloading;
  const auto preloads = [&](uint32_t index) {
    const std::optional<Descriptor>& descriptor = program.functions[index].descriptor;
    return descriptor && descriptor->preload_dwords > 0;
  };
  for (const uint32_t index : functions) {
    if (preloads(index)) preloading[program.functions[index].name] = index;
  }
  std::erase_if(functions, [&](uint32_t index) {
    return preloads(index) && preloading.at(program.functions[index].name) != index;
  });
}

// Each program gets the trip counts that name a loop of its own. One that names none goes to the first, to be refused.
std::vector<std::vector<TripCount>> TripsByProgram(const std::vector<Program>& programs,
                                                   const std::vector<TripCount>& trips) {
  std::vector<std::vector<TripCount>> by_program(programs.size());
  std::vector<bool> is_used(trips.size());
  for (size_t index = 0; index < programs.size() && !trips.empty(); ++index) {
    const Loops loops(programs[index]);
    for (size_t trip = 0; trip < trips.size(); ++trip) {
      if (LoopsNamed(programs[index], loops, trips[trip].label).empty()) continue;
      by_program[index].push_back(trips[trip]);
      is_used[trip] = true;
    }
  }
  for (size_t trip = 0; trip < trips.size(); ++trip) {
    if (!is_used[trip]) by_program.front().push_back(trips[trip]);
  }
  return by_program;
}

// A kernel warns of its own loops that it did not reach. This is for those of other functions.
void WarnOfUnusedTrips(const Program& program, const Loops& loops, const std::vector<TripCount>& trips,
                       std::span<KernelReport> kernels) {
  for (const TripCount& trip : trips) {
    if (trip.header != kNowhere) continue;
    const std::vector<uint32_t> named = LoopsNamed(program, loops, trip.label);
    const Place place = PlaceOf(program, loops[named.front()].header);
    const auto has_met = [&](const KernelReport& kernel) {
      return !kernel.stopped.empty() || std::ranges::count(kernel.lines, place, &LineReport::place) > 0 ||
             std::ranges::count(kernel.warnings, place, &WarningReport::place) > 0;
    };
    if (named.size() == 1 && std::ranges::none_of(kernels, has_met))
      kernels.back().warnings.push_back(
          {place, fmt::format("--trip {} took no effect: its loop is in no function that ran", trip.label)});
  }
}

// An offset at which this kernel has no argument is for another. Returns a sentence for each.
std::vector<std::string> DropOthersArguments(const Program& program, const Function& function,
                                             std::vector<ArgumentSetting>& arguments) {
  std::vector<std::string> sentences;
  for (const ArgumentMisfit& misfit : MisfitsOf(arguments, program, function)) {
    if (misfit.kind != ArgumentMisfit::Kind::kNoSuchOffset) continue;
    DropArgument(misfit.name, arguments);
    sentences.push_back("another kernel is meant by --arg " + misfit.message);
  }
  return sentences;
}

// The buffers may be meant for only some of the kernels, but must fit one.
void RequireUseOfBuffers(const std::vector<Program>& programs, const Options& options) {
  absl::Status first_misfit;
  for (const Program& program : programs) {
    for (const uint32_t index : FunctionsToRun(program, options)) {
      const Function& kernel = program.functions[index];
      const absl::Status fit = AsStatus(program.path(), [&] {
                                 return BindForTiming(program, kernel, options.ForKernel(kernel.name));
                               }).status();
      if (fit.ok()) return;
      first_misfit.Update(fit);
    }
  }
  if (!first_misfit.ok()) throw InputError(std::string(first_misfit.message()));
}

// `all_kernels` counts those of every program in the input.
void RunKernels(const Program& program, const std::vector<uint32_t>& functions, const Options& options,
                size_t all_kernels, SimulateReport& report) {
  // A kernel with a grid of its own needs a device, and another does not.
  std::map<const Device*, Simulator> simulators;
  const auto simulator_for = [&](const Options& own) -> Simulator& {
    const auto known = simulators.find(own.run.device);
    if (known != simulators.end()) return known->second;
    return simulators.try_emplace(own.run.device, program, TimingFor(program, own), own.run).first->second;
  };
  for (const uint32_t index : functions) {
    Options own = options.ForKernel(program.functions[index].name);
    CheckOptions(Job::kSimulate, own);
    own.run.device = DeviceFor(program, own.run);
    const std::vector<std::string> dropped = DropOthersArguments(program, program.functions[index], own.run.arguments);
    SimulatedKernel simulated = SimulateKernel(program, index, simulator_for(own), own, all_kernels);
    report.issue_log = std::move(simulated.issue_log);
    KernelReport& kernel = report.kernels.emplace_back(std::move(simulated.report));
    kernel.assumptions.insert(kernel.assumptions.end(), dropped.begin(), dropped.end());
    if (own.run.device != options.run.device)
      kernel.assumptions.push_back(fmt::format("the device is {}; set it with --device", own.run.device->name));
  }
  if (simulators.empty()) return;
  WarnOfUnusedTrips(program, simulators.begin()->second.loops(), options.run.trips,
                    std::span(report.kernels).last(functions.size()));
}

}  // namespace

std::vector<uint32_t> FunctionsToRun(const Program& program, const Options& options) {
  const SimulationOptions& run = options.run;
  std::vector<uint32_t> functions = RequireFunctions(program, options);
  if (!run.replay.empty()) {
    const auto found = std::ranges::find_if(functions, [&](uint32_t index) {
      return program.functions[index].Contains(run.replay.front().instructions.front());
    });
    return {found == functions.end() ? functions.front() : *found};
  }
  DropFallbackEntries(program, functions);
  const auto is_callable = [&](uint32_t index) { return program.functions[index].callable; };
  if (!options.kernels && !std::ranges::all_of(functions, is_callable)) std::erase_if(functions, is_callable);
  return functions;
}

KernelReport SimulateFunction(const Program& program, uint32_t function, const Options& options) {
  SimulateReport report;
  Options plain = options;
  plain.gives_advice = false;
  RunKernels(program, {function}, plain, 1, report);
  return std::move(report.kernels.front());
}

absl::StatusOr<SimulateReport> SimulateBuffer(const Buffer& input, Options options) {
  return AsStatus(input.path, [&] {
    const auto has_buffers = [](const LaunchEntry& entry) { return !entry.data.buffers.empty(); };
    options.read.is_to_run =
        options.format == "html" || !options.data.buffers.empty() || std::ranges::any_of(options.launches, has_buffers);
    std::vector<Program> programs = ReadProgramsForDevice(input, options);
    if (programs.front().is_binary() && (options.replay || options.logs_issues)) {
      throw InputError(input.path, 0,
                       std::string(options.replay ? "--replay" : "--issue-log") +
                           " names lines, and a binary has none; simulate its listing from llvm-objdump -d");
    }
    if (options.replay) options.run.replay = ReadReplay(Decode(*options.replay), programs.front());
    size_t all_kernels = 0;
    LaunchCheck launch(options.run.arguments);
    for (const Program& program : programs) {
      const std::vector<uint32_t> functions = FunctionsToRun(program, options);
      all_kernels += functions.size();
      launch.Add(program, functions);
    }
    launch.Finish();
    if (!options.data.buffers.empty()) RequireUseOfBuffers(programs, options);
    if (options.logs_issues && all_kernels > 1)
      throw InputError(input.path, 0, "--issue-log needs one kernel; choose it with --kernel");
    SimulateReport report;
    const std::vector<std::vector<TripCount>> trips = TripsByProgram(programs, options.run.trips);
    for (size_t index = 0; index < programs.size(); ++index) {
      Program program = std::move(programs[index]);
      options.run.trips = trips[index];
      for (const std::string& note : program.sources->notes) AddNote(note, report);

      const std::vector<uint32_t> functions = FunctionsToRun(program, options);
      RunKernels(program, functions, options, all_kernels, report);
      if (options.format != "html") continue;
      AdoptLaunch(options.run, program.link->launch);
      AddCodeView(program, RequireFunctions(program, options), functions, options.threads, report);
    }
    AddTimelineNotes(report);
    return report;
  });
}

}  // namespace wavecnt::inline driver
