#include "driver/simulate_path.h"

#include <fmt/core.h>

#include <filesystem>

#include "driver/device_choice.h"
#include "driver/gates.h"
#include "driver/report_parts.h"
#include "driver/simulate_buffer.h"
#include "driver/simulate_trace.h"
#include "driver/triton_cache.h"
#include "kernel/wording.h"

namespace wavecnt::inline driver {
namespace {

// A cache holds whatever has been compiled, for any GPU, so the options choose among its kernels.
bool IsChosen(const Buffer& file, const Options& options) {
  Options all;
  all.read = options.read;
  const Device* device = options.run.device;
  bool is_chosen = false;
  ForEachProgram(file, all, [&](const Program& program) {
    is_chosen = is_chosen || ((device == nullptr || Runs(*device, *program.target.gpu)) &&
                              !FunctionsMatching(program, options.kernels.value_or("*")).empty());
  });
  return is_chosen;
}

absl::StatusOr<SimulateReport> SimulateCache(const KernelFiles& cache, const Options& options) {
  if (options.replay || options.logs_issues)
    return absl::InvalidArgumentError(
        InputError(cache.path, 0, "holds several kernels, and --replay and --issue-log need one").what());
  SimulateReport all;
  for (const Buffer& file : cache.files) {
    absl::StatusOr<SimulateReport> one = SimulateBuffer(file, options);
    if (!one.ok()) return one.status();
    std::ranges::move(one->kernels, std::back_inserter(all.kernels));
    std::ranges::move(one->code_views, std::back_inserter(all.code_views));
    for (const std::string& note : one->notes) AddNote(note, all);
  }
  return all;
}

bool IsFolder(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::is_directory(path, ignored);
}

}  // namespace

absl::StatusOr<KernelFiles> LoadKernelFiles(const std::string& path, const Options& options) {
  return AsStatus(path, [&] {
    if (!IsFolder(path)) {
      const Buffer file = ValueOf(LoadBuffer(path));
      return KernelFiles{file.path, {file}};
    }
    KernelFiles folder = {path, {}};
    const std::vector<std::string> kernels = TritonKernelsIn(path);
    for (const std::string& kernel : kernels) {
      Buffer file = ValueOf(LoadBuffer(kernel));
      if (IsChosen(file, options)) folder.files.push_back(std::move(file));
    }
    if (folder.files.empty() && !kernels.empty())
      throw StatementError("holds no kernel that --kernel and --device select");
    return folder;
  });
}

absl::StatusOr<SimulateReport> SimulateFiles(const KernelFiles& input, const Options& options) {
  if (input.files.size() == 1) return SimulateBuffer(input.files.front(), options);
  if (!input.is_trace()) return SimulateCache(input, options);
  absl::StatusOr<SimulateReport> report = SimulateTrace(input.path, options);
  if (report.ok()) report->kernels.front().failure = CyclesFailure(options.limits, report->kernels.front());
  return report;
}

absl::StatusOr<SimulateReport> SimulatePath(const std::string& path, const Options& options) {
  const absl::StatusOr<KernelFiles> input = LoadKernelFiles(path, options);
  return input.ok() ? SimulateFiles(*input, options) : input.status();
}

absl::StatusOr<Buffer> LoadKernel(const std::string& path) {
  const absl::StatusOr<std::string> file = AsStatus(path, [&] {
    const std::vector<std::string> kernels = IsFolder(path) ? TritonKernelsIn(path) : std::vector<std::string>();
    if (kernels.size() > 1)
      throw StatementError(fmt::format("holds {} of Triton's kernels; name the folder of one", kernels.size()));
    return kernels.empty() ? path : kernels.front();
  });
  return file.ok() ? LoadBuffer(*file) : file.status();
}

}  // namespace wavecnt::inline driver
