#include <fmt/core.h>

#include <filesystem>

#include "cli/commands.h"
#include "cli/output.h"
#include "reports/render_findings.h"
#include "reports/unified_diff.h"
#include "support/scan.h"

namespace wavecnt {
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
  const std::string remaining = FindingsText(report.remaining, false);
  for (std::string_view rest = remaining; !rest.empty();) Say(TakeUntil(rest, '\n'));
  Say(fmt::format("{}: {} inserted, {} changed, {} removed", path, report.edits.inserted, report.edits.changed,
                  report.edits.removed));
  if (report.cycles)
    Say(fmt::format("{}: {} simulated cycles once repaired, {} once optimised", path, report.cycles->first,
                    report.cycles->second));
}

}  // namespace

Exit RunFix(const CommonFlags& common, const FixFlags& flags) {
  const absl::StatusOr<Buffer> input = LoadBuffer(flags.path);
  if (!Succeeded(input.status())) return Exit::kBadInput;
  const absl::StatusOr<FixReport> report = FixBuffer(*input, common.input, flags.rules);
  if (!Succeeded(report.status())) return Exit::kBadInput;

  absl::Status written;
  if (flags.in_place && report->bytes != input->bytes.view()) written = WriteOutput(flags.path, report->bytes);
  if (flags.diff) {
    written.Update(
        WriteOutput(common.output, UnifiedDiff(PathInPatch(input->path), input->bytes.view(), report->bytes)));
  } else if (!flags.in_place) {
    written = WriteOutput(common.output, report->bytes);
  }
  if (!Succeeded(written)) return Exit::kBadInput;
  Summarise(*report);
  return ExitFor({report->remaining}, Severity::kWarning);
}

}  // namespace wavecnt
