#include "driver/device_choice.h"

#include <fmt/core.h>

#include <stdexcept>

namespace wavecnt::inline driver {

void ForEachProgramForDevice(const Buffer& input, const Options& options, const ProgramVisitor& visit,
                             const UnreadListener& on_unread) {
  const Device* device = options.run.device;
  if (device == nullptr) return ForEachProgram(input, options, visit, on_unread);
  Options with_gpu = options;
  with_gpu.read.default_mcpu = device->gpu;
  std::string_view first;
  bool runs_any = false;
  const auto visit_if_it_runs = [&](Program program) {
    if (first.empty()) first = program.target.gpu->name;
    if (!Runs(*device, *program.target.gpu)) return;
    runs_any = true;
    visit(std::move(program));
  };
  ForEachProgram(input, with_gpu, visit_if_it_runs, on_unread);
  if (!runs_any)
    throw InputError(
        input.path, 0,
        fmt::format("this code is for {}, and does not run on {}, which is a {}", first, device->name, device->gpu));
}

std::vector<Program> ReadProgramsForDevice(const Buffer& input, const Options& options) {
  std::vector<Program> programs;
  ForEachProgramForDevice(input, options, [&](Program program) { programs.push_back(std::move(program)); });
  return programs;
}

const Device* DeviceFor(const Program& program, const SimulationOptions& options) {
  if (options.device != nullptr || !options.grid) return options.device;
  const Device* device = UsualDevice(*program.target.gpu);
  if (device == nullptr) {
    throw InputError(program.path(), 0,
                     fmt::format("--grid needs a device, and none is known for {}; see `wavecnt devices`",
                                 program.target.gpu->name));
  }
  return device;
}

Timing TimingFor(const Program& program, const Options& options) {
  const auto overridden = [&](Timing timing) {
    try {
      if (options.model) ApplyModelFile(Decode(*options.model).text, timing);
    } catch (const std::invalid_argument& error) {
      throw InputError(options.model->path, 0, error.what());
    }
    timing.clock_mhz = options.run.clock_mhz.value_or(timing.clock_mhz);
    return timing;
  };
  const Device* device = DeviceFor(program, options.run);
  if (device == nullptr) return overridden(BuiltInTiming(*program.target.gpu));
  // Memory keeps its speed at any shader clock, so the clock must be settled first.
  return overridden(TimingOf(*device, overridden(TimingOf(*device, 0)).clock_mhz));
}

}  // namespace wavecnt::inline driver
