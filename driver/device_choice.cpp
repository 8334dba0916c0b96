#include "driver/device_choice.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <stdexcept>

#include "models/gpu_names.h"

namespace wavecnt::inline driver {
namespace {

// `wavecnt model` writes "gpu", and `calibrate` "calibration". A file with neither may list the GPUs that it has been
// checked on, and is then for all that share their built-in model. Throws std::invalid_argument.
void RequireModelOf(const Gpu& gpu, const std::string& text) {
  const auto require = [&](const nlohmann::json& name, bool allows_kin) {
    if (!name.is_string()) throw std::invalid_argument("a GPU's name must be a string, as \"gfx942\" is");
    const Gpu* named = FindGpu(PresentName(name.get_ref<const std::string&>()));
    const bool is_kin = named != nullptr && named->timing_model == gpu.timing_model;
    if (named == &gpu ||
        (is_kin && (allows_kin || gpu.name.ends_with("-generic") || named->name.ends_with("-generic"))))
      return;
    throw std::invalid_argument(
        fmt::format("this model is for {}, and the code runs on {}; `wavecnt model {}` prints one to start from",
                    name.get<std::string>(), gpu.name, gpu.name));
  };
  const nlohmann::json model = nlohmann::json::parse(text);
  if (model.contains("gpu")) return require(model["gpu"], false);
  if (model.contains("calibration") && model["calibration"].contains("gpu"))
    return require(model["calibration"]["gpu"], false);
  if (model.contains("checked_on") && model["checked_on"].is_array() && !model["checked_on"].empty())
    require(model["checked_on"].front(), true);
}

}  // namespace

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
  const Device* device = DeviceFor(program, options.run);
  const Gpu& gpu = device == nullptr ? *program.target.gpu : *FindGpu(device->gpu);
  const auto overridden = [&](Timing timing) {
    try {
      if (options.model) {
        const std::string text = Decode(*options.model).text;
        ApplyModelFile(text, timing);
        RequireModelOf(gpu, text);
      }
    } catch (const std::invalid_argument& error) {
      throw InputError(options.model->path, 0, error.what());
    }
    timing.clock_mhz = options.run.clock_mhz.value_or(timing.clock_mhz);
    return timing;
  };
  if (device == nullptr) return overridden(BuiltInTiming(gpu));
  // Memory keeps its speed at any shader clock, so the clock must be settled first.
  return overridden(TimingOf(*device, overridden(TimingOf(*device, 0)).clock_mhz));
}

}  // namespace wavecnt::inline driver
