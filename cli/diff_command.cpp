#include "cli/commands.h"
#include "cli/output.h"
#include "driver/diff_buffers.h"
#include "driver/simulate_path.h"

namespace wavecnt::inline cli {

Exit RunDiff(const Files& files, Options options) {
  OutputGuard guard({files.output}, {files.inputs.front(), files.compare}, options.read);
  if (!guard.Allows()) return Exit::kBadInput;
  const absl::StatusOr<Buffer> before = LoadKernel(files.inputs.front());
  if (!Succeeded(before.status())) return Exit::kBadInput;
  const absl::StatusOr<Buffer> after = LoadKernel(files.compare);
  if (!Succeeded(after.status())) return Exit::kBadInput;
  const absl::StatusOr<DiffReport> report = DiffBuffers(*before, *after, options);
  if (!Succeeded(report.status()) || !guard.Allows()) return Exit::kBadInput;
  for (const std::string& note : report->notes) Say(note);
  const std::string text = RenderDiff(*report, {options.format, options.all_lines, options.colour});
  if (!Succeeded(WriteOutput(files.output, text))) return Exit::kBadInput;
  for (const std::string& failure : report->failures) Say(failure);
  return ExitFor(*report);
}

}  // namespace wavecnt::inline cli
