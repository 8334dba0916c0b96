#include "driver/simulate_path.h"

#include <fmt/core.h>

#include <filesystem>

#include "driver/device_choice.h"
#include "driver/report_parts.h"
#include "driver/simulate_buffer.h"
#include "driver/simulate_trace.h"
#include "driver/triton_cache.h"
#include "kernel/wording.h"

namespace wavecnt::inline driver {
namespace {

absl::StatusOr<SimulateReport> SimulateFile(const std::string& path, const Options& options) {
  const absl::StatusOr<Buffer> input = LoadBuffer(path);
  return input.ok() ? SimulateBuffer(*input, options) : input.status();
}

// A cache holds whatever has been compiled, for any GPU, so the options choose among its kernels.
bool IsChosen(const std::string& path, const Options& options) {
  Options all;
  all.read = options.read;
  const Device* device = options.run.device;
  bool is_chosen = false;
  ForEachProgram({path, Bytes::OfFile(path)}, all, [&](const Program& program) {
    is_chosen = is_chosen || ((device == nullptr || Runs(*device, *program.target.gpu)) &&
                              !FunctionsMatching(program, options.kernels.value_or("*")).empty());
  });
  return is_chosen;
}

absl::StatusOr<SimulateReport> SimulateCache(const std::string& folder, std::vector<std::string> kernels,
                                             const Options& options) {
  const absl::StatusOr<size_t> dropped = AsStatus(folder, [&] {
    return std::erase_if(kernels, [&](const std::string& path) { return !IsChosen(path, options); });
  });
  if (!dropped.ok()) return dropped.status();
  if (kernels.empty())
    return absl::NotFoundError(InputError(folder, 0, "holds no kernel that --kernel and --device select").what());
  if (kernels.size() > 1 && (options.replay || options.logs_issues))
    return absl::InvalidArgumentError(
        InputError(folder, 0, "holds several kernels, and --replay and --issue-log need one").what());
  SimulateReport all;
  for (const std::string& path : kernels) {
    absl::StatusOr<SimulateReport> one = SimulateFile(path, options);
    if (!one.ok()) return one.status();
    std::ranges::move(one->kernels, std::back_inserter(all.kernels));
    std::ranges::move(one->code_views, std::back_inserter(all.code_views));
    for (const std::string& note : one->notes) AddNote(note, all);
    all.issue_log = std::move(one->issue_log);
  }
  return all;
}

bool IsFolder(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::is_directory(path, ignored);
}

}  // namespace

absl::StatusOr<SimulateReport> SimulatePath(const std::string& path, const Options& options) {
  if (!IsFolder(path)) return SimulateFile(path, options);
  absl::StatusOr<std::vector<std::string>> kernels = AsStatus(path, [&] { return TritonKernelsIn(path); });
  if (!kernels.ok()) return kernels.status();
  return kernels->empty() ? SimulateTrace(path, options) : SimulateCache(path, *std::move(kernels), options);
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
