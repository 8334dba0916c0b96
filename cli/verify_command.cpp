#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <filesystem>
#include <thread>

#include "api/render_findings.h"
#include "cli/commands.h"
#include "cli/output.h"

namespace wavecnt {
namespace {

namespace fs = std::filesystem;

bool LooksLikeAssembly(const fs::path& path) {
  constexpr std::array<std::string_view, 5> kExtensions = {".s", ".S", ".asm", ".amdgcn", ".isa"};
  return std::ranges::count(kExtensions, path.extension().string()) > 0;
}

// A directory stands for the assembly files under it, in the order of their names.
void Expand(const std::string& path, std::vector<std::string>& files, std::vector<std::string>& errors) {
  std::error_code error;
  if (!fs::is_directory(path, error)) {
    files.push_back(path);
    return;
  }
  const auto first = std::ssize(files);
  for (fs::recursive_directory_iterator entry(path, error); !error && entry != fs::end(entry); entry.increment(error)) {
    std::error_code ignored;
    if (LooksLikeAssembly(entry->path()) && entry->is_regular_file(ignored)) files.push_back(entry->path());
  }
  std::sort(files.begin() + first, files.end());
  if (error) {
    errors.emplace_back(InputError(path, 0, "cannot be read: " + error.message()).what());
  } else if (std::ssize(files) == first) {
    errors.emplace_back(InputError(path, 0, "holds no assembly file (.s, .S, .asm, .amdgcn or .isa)").what());
  }
}

std::vector<absl::StatusOr<FileReport>> VerifyAll(const std::vector<std::string>& paths, const CommonFlags& common,
                                                  const VerifyFlags& flags) {
  std::vector<absl::StatusOr<FileReport>> results(paths.size());
  std::atomic<size_t> next = 0;
  const auto work = [&] {
    for (size_t index = next++; index < paths.size(); index = next++) {
      absl::StatusOr<Buffer> buffer = LoadBuffer(paths[index]);
      results[index] = buffer.ok() ? VerifyBuffer(*std::move(buffer), common.input, flags.rules) : buffer.status();
    }
  };
  const size_t jobs =
      std::min<size_t>(flags.jobs == 0 ? std::thread::hardware_concurrency() : flags.jobs, paths.size());
  {
    std::vector<std::jthread> helpers;
    for (size_t job = 1; job < jobs; ++job) helpers.emplace_back(work);
    work();
  }
  return results;
}

// A cost for each iteration of a loop ranks above any that is paid once.
void SortByCost(std::vector<ReportedFinding>& findings) {
  std::ranges::stable_sort(findings, std::greater<>(), [](const ReportedFinding& finding) {
    const Cost cost = finding.cost.value_or(Cost());
    return std::tuple(finding.severity, cost.per_iteration && cost.cycles > 0, cost.cycles);
  });
}

std::string Counted(size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string Summary(const std::vector<FileReport>& files) {
  size_t functions = 0;
  size_t instructions = 0;
  std::array<size_t, Index(Severity::kError) + 1> counts = {};
  for (const FileReport& file : files) {
    functions += file.functions;
    instructions += file.instructions;
    for (const ReportedFinding& finding : file.findings) ++counts[Index(finding.severity)];
  }
  std::string text = fmt::format("{} and {}", Counted(counts[Index(Severity::kError)], "error"),
                                 Counted(counts[Index(Severity::kWarning)], "warning"));
  text += fmt::format(" in {} ({}, {})", Counted(files.size(), "file"), Counted(functions, "function"),
                      Counted(instructions, "instruction"));
  if (const size_t perf = counts[Index(Severity::kPerf)]; perf > 0) text += "; " + Counted(perf, "perf finding");
  if (const size_t notes = counts[Index(Severity::kNote)]; notes > 0) text += "; " + Counted(notes, "unchecked place");
  return text + "\n";
}

}  // namespace

Exit ExitFor(const std::vector<FileReport>& files, Severity fail_on) {
  Exit exit = Exit::kClean;
  for (const FileReport& file : files) {
    for (const ReportedFinding& finding : file.findings) {
      if (finding.severity >= fail_on) return Exit::kFault;
      if (finding.rule == Rule::kUnchecked) exit = Exit::kUnchecked;
    }
  }
  return exit;
}

Exit RunVerify(const CommonFlags& common, const VerifyFlags& flags) {
  std::vector<std::string> paths;
  std::vector<std::string> errors;
  for (const std::string& path : flags.paths) Expand(path, paths, errors);
  std::vector<FileReport> files;
  for (absl::StatusOr<FileReport>& result : VerifyAll(paths, common, flags)) {
    if (result.ok()) {
      files.push_back(*std::move(result));
      if (flags.sort == "cost") SortByCost(files.back().findings);
    } else {
      errors.emplace_back(result.status().message());
    }
  }
  if (common.input.kernels && !files.empty() &&
      std::ranges::all_of(files, [](const FileReport& file) { return file.functions == 0; })) {
    errors.push_back("wavecnt: error: no function matches --kernel " + *common.input.kernels);
  }
  for (const std::string& error : errors) Say(error);
  std::string text;
  for (const FileReport& file : files) {
    for (const std::string& note : file.notes) Say(fmt::format("{}: note: {}", file.path, note));
    if (common.format == "text") text += FindingsText(file);
  }
  if (common.format == "json") {
    text = FindingsJson(files, errors);
  } else if (!files.empty()) {
    text += Summary(files);
  }
  if (!Succeeded(WriteOutput(common.output, text)) || !errors.empty()) return Exit::kBadInput;
  return ExitFor(files, flags.fail_on);
}

}  // namespace wavecnt
