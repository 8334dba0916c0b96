#include "job.h"

#include <fmt/format.h>

namespace wavecnt {
namespace {

std::string Sizes(const std::vector<uint32_t>& sizes) { return fmt::format("{}", fmt::join(sizes, ",")); }

std::vector<ArgumentSetting> Settings(const std::map<std::string, uint64_t>& arguments) {
  std::vector<ArgumentSetting> settings;
  settings.reserve(arguments.size());
  for (const auto& [name, value] : arguments) settings.push_back({name, value});
  return settings;
}

}  // namespace

Options JobOf(const v1::Options& options) {
  Options job;
  job.read.mcpu = options.mcpu;
  job.read.mattr = options.mattr;
  job.read.include_directories = options.include_directories;
  for (const std::string& definition : options.definitions) {
    definition.starts_with("-D") ? job.read.macros.push_back(definition.substr(2))
                                 : job.read.definitions.push_back(definition);
  }
  if (!options.workgroup_size.empty()) job.read.launch.shape = ParseWorkgroupShape(Sizes(options.workgroup_size));
  job.read.launch.arguments = Settings(options.arguments);
  if (!options.kernel.empty()) job.kernels = options.kernel;
  for (const std::string& name : options.enable) AddNamed(name, job.enabled);
  for (const std::string& name : options.disable) AddNamed(name, job.disabled);
  if (!options.baseline.empty()) job.baseline = Buffer{"<baseline>", options.baseline};
  job.perf = options.perf;
  job.strict = options.strict;
  job.assumes_plain = options.assume_plain;
  job.lists_all = job.all_lines = options.all;
  job.format = options.format;
  job.threads = options.threads;
  return job;
}

Options JobOf(const v1::Options& options, const v1::Launch& launch) {
  Options job = JobOf(options);
  SimulationOptions& run = job.run;
  if (launch.waves < 0 || launch.waves > 64 || launch.workgroup_size < 0 || launch.workgroup_size > 1024)
    throw StatementError("a launch has at most 64 waves on a SIMD, and 1024 threads in a workgroup");
  if (launch.lds < -1 || launch.lds > 1 << 24 || launch.clock < 0 || launch.clock > 100'000)
    throw StatementError("a launch has at most 16 MiB of LDS, and a clock of at most 100,000 MHz");
  if (const std::optional<WorkgroupShape>& shape = job.read.launch.shape; shape && launch.workgroup_size == 0) {
    run.workgroup_size = (*shape)[0] * (*shape)[1] * (*shape)[2];
    if (options.workgroup_size.size() > 1) run.shape = shape;
  }
  if (launch.workgroup_size > 0) run.workgroup_size = launch.workgroup_size;
  if (launch.waves > 0) run.waves = launch.waves;
  for (const auto& [label, count] : launch.trips) {
    if (count == 0) throw StatementError("the trip count of " + label + " must be 1 or more");
    run.trips.push_back({label, count});
  }
  std::map<std::string, uint64_t> arguments = launch.arguments;
  arguments.insert(options.arguments.begin(), options.arguments.end());
  run.arguments = Settings(arguments);
  if (!launch.model.empty()) job.model = Buffer{"<model>", launch.model};
  if (!launch.device.empty()) run.device = &DeviceNamed(launch.device);
  if (!launch.grid.empty()) run.grid = ParseGrid(Sizes(launch.grid));
  if (launch.lds >= 0) run.dynamic_lds_bytes = launch.lds;
  if (launch.clock > 0) run.clock_mhz = launch.clock;
  if (launch.max_instructions > 0) run.max_instructions = launch.max_instructions;
  return job;
}

}  // namespace wavecnt
