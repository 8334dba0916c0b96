#include "cli/commands.h"
#include "cli/limits.h"
#include "cli/output.h"
#include "driver/diff_buffers.h"
#include "driver/simulate_path.h"

namespace wavecnt::inline cli {

Exit RunDiff(const Files& files, Options options) {
  const Limits limits = {options.limits.max_cycles, options.limits.max_slowdown};
  OutputGuard guard({files.output}, {files.inputs.front(), files.compare, files.model}, options.read);
  if (!guard.Allows() || !Succeeded(LoadIfGiven(files.model, options.model))) return Exit::kBadInput;
  const absl::StatusOr<Buffer> before = LoadKernel(files.inputs.front());
  if (!Succeeded(before.status())) return Exit::kBadInput;
  const absl::StatusOr<Buffer> after = LoadKernel(files.compare);
  if (!Succeeded(after.status())) return Exit::kBadInput;
  const absl::StatusOr<DiffReport> report = DiffBuffers(*before, *after, options);
  if (!Succeeded(report.status()) || !guard.Allows()) return Exit::kBadInput;
  for (const std::string& note : report->notes) Say(note);
  const std::string text = RenderDiff(*report, {options.format, options.all_lines, options.colour});
  if (!Succeeded(WriteOutput(files.output, text))) return Exit::kBadInput;
  bool is_within = true;
  for (const FunctionDiff& function : report->functions) {
    if (!function.time) continue;
    const Comparison& time = *function.time;
    is_within = limits.AllowsCycles(after->path, function.name, static_cast<int64_t>(time.cycles.after)) && is_within;
    is_within = limits.AllowsSlowdown(before->path, time) && is_within && (!limits.max_slowdown || time.fault.empty());
  }
  return is_within ? ExitFor(*report) : Exit::kFault;
}

}  // namespace wavecnt::inline cli
