#include "driver/verify_inputs.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <mutex>

#include "analysis/arguments.h"
#include "driver/collector.h"
#include "driver/find_faults.h"
#include "driver/launch_check.h"
#include "driver/members.h"
#include "driver/pricing.h"
#include "kernel/binary/containers.h"
#include "kernel/metadata.h"
#include "kernel/text/listing_reader.h"
#include "kernel/wording.h"
#include "reports/baseline.h"
#include "support/in_order.h"
#include "verifier/analyses.h"
#include "verifier/verify.h"

namespace wavecnt::inline driver {
namespace {

constexpr size_t kMostFindingsHeld = 20'000;

void NoteIdleArguments(const Program& program, FileReport& report) {
  if (report.lds.accesses == 0 || program.link->launch.arguments.empty()) return;
  std::vector<KernelMetadata> kernels = ReadKernelMetadata(program);
  kernels.emplace_back();  // An offset needs none.
  for (const ArgumentSetting& setting : program.link->launch.arguments) {
    ArgumentBytes ignored;
    if (std::ranges::all_of(kernels, [&](const KernelMetadata& kernel) {
          return PlaceArguments({setting}, &kernel, ignored).has_value();
        }))
      report.notes.push_back(
          fmt::format("no kernel here has an argument '{}' in its metadata; give --arg its byte offset", setting.name));
  }
}

FileReport VerifyProgram(const Program& program, const Options& options, Masked masked, Workers& workers) {
  const std::vector<uint32_t> functions = FunctionsMatching(program, options.kernels.value_or("*"));
  LdsCoverage lds;
  ProgramAnalyses analyses(program);
  std::vector<Finding> findings = FindFaults(analyses, functions, options.RulesToVerify(), workers, masked, &lds);
  std::string gain = GainIfPlain(analyses, functions, options.RulesToVerify(), &findings);
  PriceFindings(program, findings);
  FileReport report = MakeFileReport(program, functions, findings);
  report.lds = lds;
  std::ranges::move(CheckSearchedShape(program, functions), std::back_inserter(report.notes));
  NoteIdleArguments(program, report);
  if (!gain.empty()) report.notes.push_back(std::move(gain));
  return report;
}

// A code object gives a second program if its kernels differ in wave size.
FileReport VerifyMember(const Member& member, std::span<const Program> programs, const Options& options, Masked masked,
                        Workers& workers) {
  FileReport report = VerifyProgram(programs.front(), options, masked, workers);
  report.object = member.name;
  for (const Program& program : programs.subspan(1)) {
    FileReport more = VerifyProgram(program, options, masked, workers);
    report.functions += more.functions;
    report.instructions += more.instructions;
    report.unreached += more.unreached;
    report.lds += more.lds;
    for (const auto& [hazard, count] : more.disputed) report.disputed[hazard] += count;
    std::ranges::move(more.findings, std::back_inserter(report.findings));
  }
  return report;
}

// Of a file that a directory holds in name only.
std::string_view ReasonNotRead(const std::string& path, const absl::StatusOr<Buffer>& buffer) {
  if (std::error_code ignored; !buffer.ok())
    return std::filesystem::exists(path, ignored) ? "" : "is a link to nothing";
  const std::string_view bytes = buffer->bytes.view();
  if (bytes.starts_with("version https://git-lfs")) return "is a Git LFS pointer";
  return IsNamedAsCodeObject(path) && !IsBinary(bytes) && !IsListing(bytes) ? "is named as a code object, and is none"
                                                                            : "";
}

InputOutcome VerifyOne(const VerifyInput& input, const Options& options, Masked masked, Workers& workers,
                       LaunchCheck& launch, const std::function<void(double)>& progress) {
  const absl::StatusOr<Buffer> buffer = input.bytes ? Buffer{input.path, *input.bytes} : LoadBuffer(input.path);
  if (const std::string_view reason = input.directory.empty() ? "" : ReasonNotRead(input.path, buffer); !reason.empty())
    return {{absl::UnimplementedError(InputError(input.path, 0, reason).what())}, {}};
  if (!buffer.ok()) return {{buffer.status()}, {}};
  InputOutcome outcome;
  std::mutex mutex;
  std::map<Member::Order, absl::StatusOr<FileReport>> ordered;
  const auto verify = [&](const Member& member, absl::StatusOr<std::vector<Program>> read) {
    const auto check = [&] {
      for (const Program& program : *read)
        launch.Add(program, FunctionsMatching(program, options.kernels.value_or("*")));
      return VerifyMember(member, *read, options, masked, workers);
    };
    absl::StatusOr<FileReport> result = read.ok() ? AsStatus(buffer->path, check) : read.status();
    progress(member.share);
    const std::scoped_lock lock(mutex);
    outcome.target_ids.insert(member.target_id);
    outcome.is_container = outcome.is_container || !member.name.empty();
    outcome.has_instructions = outcome.has_instructions || !read.ok() || !read->front().functions.empty();
    outcome.has_bitcode = outcome.has_bitcode || member.is_beside_bitcode;
    ordered.emplace(member.order, std::move(result));
  };
  ReadOptions to_run = options.read;
  to_run.is_to_run = true;
  const absl::StatusOr<size_t> members =
      AsStatus(buffer->path, [&] { return ForEachMember(*buffer, to_run, workers, verify); });
  for (auto& [order, result] : ordered) outcome.results.push_back(std::move(result));
  if (!members.ok()) outcome.results.emplace_back(members.status());
  return outcome;
}

size_t CountFindings(const InputOutcome& outcome) {
  size_t count = 0;
  for (const absl::StatusOr<FileReport>& result : outcome.results) count += result.ok() ? result->findings.size() : 0;
  return count;
}

}  // namespace

absl::StatusOr<VerifyReport> VerifyInputs(std::span<const VerifyInput> inputs, const Options& options,
                                          const ProgressListener& progress, FindingsWriter* writer) {
  absl::StatusOr<Baseline> baseline =
      options.baseline ? AsStatus(options.baseline->path, [&] { return Baseline(Decode(*options.baseline)); })
                       : Baseline();
  if (!baseline.ok()) return baseline.status();
  const Masked masked = !options.new_baseline.empty() || baseline->lists_every_producer() ? Masked::kAll
                        : options.baseline                                                ? Masked::kAtOtherInstructions
                                                                                          : Masked::kNone;
  Collector collector(inputs, options, *std::move(baseline), writer);
  InOrder<InputOutcome> outcomes(kMostFindingsHeld,
                                 [&](size_t index, InputOutcome& outcome) { collector.Add(index, outcome); });
  Workers workers(options.threads);
  LaunchCheck launch(options.read.launch.arguments);
  workers.ForEach(inputs.size(), [&](size_t index) {
    const auto advance = [&](double share) {
      if (progress) progress(index, share);
    };
    outcomes.Run(
        index, [&] { return VerifyOne(inputs[index], options, masked, workers, launch, advance); }, CountFindings);
  });
  if (std::string error = launch.ErrorOfOffsets(); !error.empty()) collector.AddError(std::move(error));
  return collector.Finish();
}

std::string NothingToCheck(const std::string& directory) {
  return InputError(directory, 0,
                    "holds no assembly file (.s, .S, .asm, .amdgcn or .isa), listing or binary with code to check")
      .what();
}

}  // namespace wavecnt::inline driver
