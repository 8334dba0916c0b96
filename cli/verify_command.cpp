#include <absl/strings/str_replace.h>
#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <tuple>

#include "cli/commands.h"
#include "cli/find_inputs.h"
#include "cli/output.h"
#include "cli/progress_line.h"
#include "reports/baseline.h"
#include "reports/render_findings.h"

namespace wavecnt {
namespace {

using Results = std::vector<absl::StatusOr<FileReport>>;

std::vector<Results> VerifyAll(const std::vector<FoundInput>& inputs, const CommonFlags& common,
                               const VerifyFlags& flags) {
  std::vector<Results> results(inputs.size());
  double total = 0;
  for (const FoundInput& input : inputs) total += input.size;
  ProgressLine line(total);
  Workers workers(flags.jobs);
  workers.ForEach(inputs.size(), [&](size_t index) {
    const absl::StatusOr<Buffer> buffer = LoadBuffer(inputs[index].path);
    const ProgressListener progress = [&](double share) { line.Add(share * inputs[index].size); };
    results[index] =
        buffer.ok() ? VerifyBuffer(*buffer, common.input, flags.rules, workers, progress) : Results{buffer.status()};
  });
  return results;
}

// A directory may hold binaries with no GPU code, but not only those.
void Collect(const std::vector<FoundInput>& inputs, std::vector<Results> results, std::vector<FileReport>& files,
             std::vector<std::string>& errors) {
  bool directory_has_code = false;
  for (size_t index = 0; index < inputs.size(); ++index) {
    const std::string& directory = inputs[index].directory;
    for (absl::StatusOr<FileReport>& result : results[index]) {
      if (!directory.empty() && absl::IsNotFound(result.status())) continue;
      if (!directory.empty() && absl::IsUnimplemented(result.status())) {
        Say(absl::StrReplaceAll(result.status().message(), {{": error: ", ": note: not checked, since it "}}));
        continue;
      }
      directory_has_code = true;
      if (result.ok()) {
        files.push_back(*std::move(result));
      } else {
        errors.emplace_back(result.status().message());
      }
    }
    if (index + 1 < inputs.size() && inputs[index + 1].directory == directory) continue;
    if (!std::exchange(directory_has_code, false)) errors.push_back(NothingToCheck(directory));
  }
}

// A cost for each iteration of a loop ranks above any that is paid once.
void SortByCost(std::vector<ReportedFinding>& findings) {
  std::ranges::stable_sort(findings, std::greater<>(), [](const ReportedFinding& finding) {
    const Cost cost = finding.cost.value_or(Cost());
    return std::tuple(finding.severity, cost.per_iteration && cost.cycles > 0, cost.cycles);
  });
}

absl::StatusOr<Baseline> LoadBaseline(const std::string& path) {
  if (path.empty()) return Baseline();
  const absl::StatusOr<Buffer> buffer = LoadBuffer(path);
  if (!buffer.ok()) return buffer.status();
  return AsStatus(path, [&] { return Baseline(Decode(*buffer)); });
}

// A run that could not read all its inputs would forget their findings.
bool WriteBaseline(const std::string& path, const std::vector<FileReport>& files, bool is_whole) {
  std::error_code ignored;
  const absl::StatusOr<Buffer> old = std::filesystem::is_regular_file(path, ignored) ? LoadBuffer(path) : Buffer();
  if (old.ok() && !old->bytes.view().empty() && !LooksLikeBaseline(old->bytes.view())) {
    Say(fmt::format("{}: error: is not a baseline, so --write-baseline does not replace it", path));
    return false;
  }
  if (is_whole) return Succeeded(WriteOutput(path, BaselineJson(path, files)));
  Say(fmt::format("{}: note: not written, since an input could not be read", path));
  return false;
}

}  // namespace

Exit RunVerify(const CommonFlags& common, const VerifyFlags& flags) {
  absl::StatusOr<Baseline> baseline = LoadBaseline(flags.baseline);
  if (!Succeeded(baseline.status())) return Exit::kBadInput;
  std::vector<std::string> errors;
  const std::vector<FoundInput> inputs = FindInputs(flags.paths, errors);
  std::vector<FileReport> files;
  Collect(inputs, VerifyAll(inputs, common, flags), files, errors);
  if (common.input.kernels && SelectsNothing(files)) {
    errors.push_back("wavecnt: error: no function matches --kernel " + *common.input.kernels);
  }
  for (const std::string& error : errors) Say(error);
  const bool records = !flags.write_baseline.empty();
  const bool is_whole = (!records || WriteBaseline(flags.write_baseline, files, errors.empty())) && errors.empty();
  baseline->Apply(files);
  for (FileReport& file : files) {
    for (const std::string& note : file.notes) Say(fmt::format("{}: note: {}", file.path, note));
    if (flags.sort == "cost") SortByCost(file.findings);
  }
  const std::string text = RenderFindings(common.format, files, errors, common.colour);
  if (!Succeeded(WriteOutput(common.output, text)) || !is_whole) return Exit::kBadInput;
  return records ? Exit::kClean : ExitFor(files, flags.fail_on);
}

}  // namespace wavecnt
