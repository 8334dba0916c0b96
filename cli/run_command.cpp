#include <fmt/core.h>

#include "cli/commands.h"
#include "cli/output.h"
#include "cli/progress_line.h"
#include "driver/run/run_job.h"
#include "driver/simulate_path.h"
#include "support/scan.h"

namespace wavecnt::inline cli {
namespace {

// A buffer may be saved over its own source, and over no other's.
absl::Status CheckSave(const PlannedRun& run, const PlannedSave& save, const std::vector<PlannedRun>& runs,
                       const Files& files) {
  const auto refusal = [&](const std::string& reason) {
    return absl::InvalidArgumentError(InputError(save.path, 0, reason).what());
  };
  if (IsStandardOutput(save.path))
    return IsStandardOutput(files.output) ? refusal("the report goes to standard output too; give -o")
                                          : absl::OkStatus();
  const GivenBuffer& own = run.arguments.buffers[save.buffer];
  for (const PlannedRun& other : runs) {
    for (const GivenBuffer& buffer : other.arguments.buffers) {
      const std::string source = SourcePathOf(buffer.setting);
      if (&buffer == &own || source.empty() || !IsSameFile(save.path, source)) continue;
      return refusal(fmt::format("is the source of buffer {}{}, so --save {} does not replace it", buffer.setting.name,
                                 &other == &run ? "" : " of " + other.report.kernel, own.setting.name));
    }
  }
  return CheckWritable(save.path);
}

bool AllowsOutputs(const std::vector<PlannedRun>& runs, const Files& files, OutputGuard& guard) {
  for (const PlannedRun& run : runs) {
    for (const PlannedSave& save : run.saves) {
      if (!Succeeded(CheckSave(run, save, runs, files))) return false;
      if (!IsStandardOutput(save.path)) guard.AddOutput(save.path);
    }
  }
  return guard.Allows() && Succeeded(CheckWritable(files.output));
}

absl::StatusOr<CompletedRun> RunWithProgress(const PlannedRun& run) {
  ProgressLine line;
  return RunPlanned(run, [&](uint64_t done, uint64_t workgroups, uint64_t instructions) {
    line.Update([&] {
      return fmt::format("running: {} of {} workgroups, {:.1f} million instructions", done, workgroups,
                         static_cast<double>(instructions) / 1e6);
    });
  });
}

// Returns whether all were written.
bool SaveBuffers(const PlannedRun& run, CompletedRun& completed) {
  bool is_whole = true;
  for (const PlannedSave& save : run.saves) {
    BufferData& data = completed.buffers[save.buffer];
    const GivenBuffer& given = run.arguments.buffers[save.buffer];
    const std::string source = SourcePathOf(given.setting);
    // A .npy file under another name stays one when it is replaced.
    const bool is_npy = Lowercase(save.path).ends_with(".npy") ||
                        (data.type != nullptr && !source.empty() && IsSameFile(save.path, source));
    const std::string_view bytes(reinterpret_cast<const char*>(data.bytes().data()), data.bytes().size());
    if (!Succeeded(WriteOutput(save.path, is_npy ? NpyHeaderBytes(data.layout) : "", bytes))) {
      is_whole = false;
    } else if (completed.report.run) {
      completed.report.run->saved.push_back({given.pointer.key, save.path});
    }
  }
  return is_whole;
}

}  // namespace

Exit RunOnData(const Files& files, Options options) {
  OutputGuard guard({files.output}, files.option_inputs, options.read);
  const absl::StatusOr<Buffer> input = LoadKernel(files.inputs.front());
  if (!Succeeded(input.status())) return Exit::kBadInput;
  guard.AddInput(files.inputs.front());
  guard.AddInput(input->path);
  const absl::StatusOr<std::vector<PlannedRun>> runs = PlanRuns(*input, options);
  if (!Succeeded(runs.status()) || !AllowsOutputs(*runs, files, guard)) return Exit::kBadInput;
  std::vector<FileReport> reports;
  std::vector<std::string> errors;
  bool is_saved = true;
  for (const PlannedRun& run : *runs) {
    absl::StatusOr<CompletedRun> completed = RunWithProgress(run);
    if (!Succeeded(completed.status())) {
      errors.emplace_back(completed.status().message());
      continue;
    }
    is_saved = SaveBuffers(run, *completed) && is_saved;
    for (const std::string& note : completed->report.notes) Say(fmt::format("{}: note: {}", input->path, note));
    reports.push_back(std::move(completed->report));
  }
  if (reports.empty() || !Succeeded(WriteOutput(files.output, RenderFindings(options.Style(), reports, errors))))
    return Exit::kBadInput;
  return is_saved && errors.empty() ? ExitForRuns(reports) : Exit::kBadInput;
}

}  // namespace wavecnt::inline cli
