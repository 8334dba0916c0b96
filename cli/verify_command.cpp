#include <fmt/format.h>

#include <atomic>
#include <filesystem>

#include "cli/commands.h"
#include "cli/output.h"
#include "cli/progress_line.h"
#include "driver/find_inputs.h"
#include "driver/verify_inputs.h"
#include "reports/baseline.h"
#include "reports/render_findings.h"

namespace wavecnt::inline cli {
namespace {

absl::StatusOr<VerifyReport> VerifyFound(const std::vector<FoundInput>& found, const Options& options,
                                         FindingsWriter& writer) {
  std::vector<VerifyInput> inputs;
  double total = 0;
  for (const FoundInput& input : found) {
    inputs.push_back({input.path, {}, input.directory});
    total += input.size;
  }
  ProgressLine line;
  std::atomic<double> done = 0;
  const auto advance = [&](size_t input, double share) {
    const double bytes = done += share * found[input].size;
    if (total > 0)
      line.Update([&] { return fmt::format("checking: {:3.0f}% of {:.1f} MB", 100 * bytes / total, total / 1e6); });
  };
  return VerifyInputs(inputs, options, advance, &writer);
}

bool WriteBaseline(const std::string& path, const VerifyReport& report) {
  std::error_code ignored;
  const absl::StatusOr<Buffer> old = std::filesystem::is_regular_file(path, ignored) ? LoadBuffer(path) : Buffer();
  if (old.ok() && !old->bytes.view().empty() && !LooksLikeBaseline(old->bytes.view())) {
    Say(fmt::format("{}: error: is not a baseline, so --write-baseline does not replace it", path));
    return false;
  }
  if (report.errors.empty()) return Succeeded(WriteOutput(path, report.new_baseline));
  Say(fmt::format("{}: note: not written, since an input could not be read", path));
  return false;
}

}  // namespace

Exit RunVerify(const Files& files, Options options) {
  std::vector<std::string> errors;
  const std::vector<FoundInput> found = FindInputs(files.inputs, errors);
  std::vector<std::string> read = {options.new_baseline};
  for (const FoundInput& input : found) read.push_back(input.path);
  OutputGuard guard({files.output}, read, options.read);
  if (!guard.Allows()) return Exit::kBadInput;
  StreamedOutput output(files.output);
  const std::unique_ptr<FindingsWriter> writer =
      WriterFor(options.Style(), [&](std::string_view part) { output.Append(part); });
  absl::StatusOr<VerifyReport> report = VerifyFound(found, options, *writer);
  if (!Succeeded(report.status())) return Exit::kBadInput;
  report->errors.insert(report->errors.begin(), errors.begin(), errors.end());
  for (const std::string& error : report->errors) Say(error);
  for (const std::string& note : report->notes) Say(note);
  if (!guard.Allows()) return Exit::kBadInput;

  const bool records = !options.new_baseline.empty();
  const bool is_whole = (!records || WriteBaseline(options.new_baseline, *report)) && report->errors.empty();
  if (const std::string omission = writer->Finish(report->errors); !omission.empty()) Say("wavecnt: note: " + omission);
  // With no input read there is no text, and the files that they include are not all known.
  if (output.empty()) return Exit::kBadInput;
  return Succeeded(output.Finish()) && is_whole ? report->exit : Exit::kBadInput;
}

}  // namespace wavecnt::inline cli
