#include <fmt/format.h>

#include <filesystem>

#include "cli/commands.h"
#include "cli/output.h"
#include "driver/fix_buffer.h"
#include "kernel/binary/containers.h"
#include "reports/finding_text.h"
#include "reports/unified_diff.h"

namespace wavecnt::inline cli {
namespace {

// `git apply` takes no absolute path and no "..".
std::string PathInPatch(const std::string& path) {
  std::error_code error;
  const std::filesystem::path relative = std::filesystem::proximate(path, error);
  const bool is_below = !error && *relative.begin() != "..";
  return is_below ? relative.string() : std::filesystem::path(path).filename().string();
}

void Summarise(const FixReport& report) {
  const std::string& path = report.remaining.path;
  for (const std::string& note : report.remaining.notes) Say(fmt::format("{}: note: {}", path, note));
  for (const std::string& refusal : report.refusals) Say(refusal + ", so the repair must be made by hand");
  for (const ReportedFinding& finding : report.remaining.findings) SayLines(FindingText(finding, false));
  Say(fmt::format("{}: {} inserted, {} changed, {} removed", path, report.edits.inserted, report.edits.changed,
                  report.edits.removed));
  if (const DisputedEdits& disputed = report.edits.disputed; disputed.count > 0) {
    Say(fmt::format("{}: {} of these edits {} only for disputed hazards, which --disable {} leaves out", path,
                    disputed.count, disputed.count == 1 ? "is" : "are", fmt::join(disputed.hazards, ",")));
  }
  if (const int covered = report.edits.disputed.covered_by_pipe; covered > 0) {
    Say(fmt::format("{}: {} of these edits {} only for disputed hazards that the matrix pipe covers", path, covered,
                    covered == 1 ? "is" : "are"));
  }
  if (const std::optional<Gain>& gain = report.gain) {
    Say(fmt::format("{}: {} simulated cycles once repaired, {} once optimised; with one wave on each SIMD, {} and {}",
                    path, gain->before.full(), gain->after.full(), gain->before.alone(), gain->after.alone()));
  }
}

}  // namespace

Exit RunFix(const Files& files, Options options) {
  const std::string& path = files.inputs.front();
  OutputGuard guard({files.output}, {path}, options.read);
  if (!guard.Allows()) return Exit::kBadInput;
  const absl::StatusOr<Buffer> input = LoadBuffer(path);
  if (!Succeeded(input.status())) return Exit::kBadInput;
  if (files.in_place && IsBinary(input->bytes.view())) {
    Say(fmt::format("{}: error: is a binary, and its repair is assembly; give -o in place of --in-place", path));
    return Exit::kBadInput;
  }
  const absl::StatusOr<FixReport> report = FixBuffer(*input, options);
  if (!Succeeded(report.status()) || !guard.Allows()) return Exit::kBadInput;
  absl::Status written;
  if (files.in_place && report->bytes != input->bytes.view()) written = WriteOutput(path, report->bytes);
  if (files.diff) {
    written.Update(WriteOutput(files.output,
                               report->disassembly.empty()
                                   ? UnifiedDiff(PathInPatch(input->path), input->bytes.view(), report->bytes)
                                   : UnifiedDiff(PathInPatch(input->path + ".s"), report->disassembly, report->bytes)));
  } else if (!files.in_place) {
    written = WriteOutput(files.output, report->bytes);
  }
  if (!Succeeded(written)) return Exit::kBadInput;
  Summarise(*report);
  return report->exit;
}

}  // namespace wavecnt::inline cli
