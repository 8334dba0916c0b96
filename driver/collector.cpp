#include "driver/collector.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "kernel/binary/object_target.h"
#include "support/scan.h"

namespace wavecnt::inline driver {

Collector::Collector(std::span<const VerifyInput> inputs, const Options& options, Baseline baseline,
                     FindingsWriter* writer)
    : inputs_(inputs),
      options_(options),
      baseline_(std::move(baseline)),
      new_baseline_(options.new_baseline),
      writer_(writer) {}

void Collector::Add(size_t index, InputOutcome& outcome) {
  std::vector<FileReport> files;
  directory_has_code_ = Gather(inputs_[index], outcome, files) || directory_has_code_;
  Publish(std::move(files));
  const std::string& directory = inputs_[index].directory;
  if (index + 1 < inputs_.size() && inputs_[index + 1].directory == directory) return;
  if (!std::exchange(directory_has_code_, false)) report_.errors.push_back(NothingToCheck(directory));
}

VerifyReport Collector::Finish() {
  if (!last_binary_.empty() && !has_text_ && !has_absent_target_) {
    FileReport absent;
    absent.path = last_binary_;
    absent.target = kUnknownTarget;
    AddAbsentTargets(absent, all_targets_, "no input holds code");
    if (!absent.findings.empty()) Publish({absent});
  }
  for (const auto& [note, known] : notes_) {
    if (known.second > 0) report_.notes[known.first] += fmt::format(" (and so in {} more)", known.second);
  }
  if (options_.kernels && has_files_ && !has_functions_)
    report_.errors.emplace_back(NoFunction(inputs_.size() == 1 ? inputs_.front().path : "wavecnt", options_).what());
  if (!report_.errors.empty()) {
    report_.exit = Exit::kBadInput;  // Nor is a baseline made, since it would forget that input's findings.
  } else if (!options_.new_baseline.empty()) {
    report_.new_baseline = new_baseline_.Text();
    report_.exit = Exit::kClean;
  }
  return std::move(report_);
}

bool Collector::Gather(const VerifyInput& input, InputOutcome& outcome, std::vector<FileReport>& files) {
  const size_t errors = report_.errors.size();
  const bool is_in_directory = !input.directory.empty();
  for (absl::StatusOr<FileReport>& result : outcome.results) {
    if (result.ok()) {
      files.push_back(*std::move(result));
    } else if (absl::IsFailedPrecondition(result.status()) ||
               (is_in_directory && absl::IsUnimplemented(result.status()))) {
      files.push_back(Unread(std::string(result.status().message())));
    } else if (!is_in_directory || !absl::IsNotFound(result.status())) {
      const std::string lines(result.status().message());
      for (std::string_view rest = lines; !rest.empty();) report_.errors.emplace_back(TakeUntil(rest, '\n'));
    }
  }
  if (files.empty()) return report_.errors.size() > errors;
  FileReport& last = files.back();
  if (!last.is_binary) {
    has_text_ = has_text_ || last.functions > 0;
    return true;
  }
  all_targets_.insert(outcome.target_ids.begin(), outcome.target_ids.end());
  last_binary_ = last.path;
  if (outcome.has_bitcode) {
    last.notes.emplace_back("it also holds GPU code as bitcode, which is not checked");
    AddUnchecked(last, "some of its GPU code is bitcode; check what it is linked into");
  }
  // A library often has objects with no kernel in them.
  if (is_in_directory) return true;
  if (!outcome.has_instructions) AddUnchecked(last, "it holds no instructions");
  if (outcome.is_container) AddAbsentTargets(last, outcome.target_ids, "it holds no code");
  return true;
}

void Collector::Publish(std::vector<FileReport> files) {
  if (!options_.new_baseline.empty()) {
    for (const FileReport& file : files) new_baseline_.Add(file);
  }
  baseline_.Apply(files);
  const Exit exit = ExitFor(files, options_.fail_on);
  if (exit != Exit::kClean && report_.exit != Exit::kFault) report_.exit = exit;
  for (FileReport& file : files) {
    has_files_ = true;
    has_functions_ = has_functions_ || file.functions > 0;
    for (const std::string& note : file.notes) Note(file.path, note);
    if (options_.fails_if_unproven && options_.new_baseline.empty()) RequireProof(file);
    Sort(options_.order, file.findings);
    writer_ == nullptr ? report_.files.push_back(std::move(file)) : writer_->Add(file);
  }
}

void Collector::RequireProof(const FileReport& file) {
  if (file.lds.is_complete()) return;
  report_.exit = Exit::kFault;
  report_.notes.push_back(
      fmt::format("{}: error: the search for races is not complete{}{}, and --fail-on unproven needs it to be",
                  file.path, file.object.empty() ? "" : " in ", file.object));
}

void Collector::Note(const std::string& path, const std::string& note) {
  const auto [known, is_new] = notes_.try_emplace(note, report_.notes.size(), 0);
  if (is_new) {
    report_.notes.push_back(fmt::format("{}: note: {}", path, note));
  } else {
    ++known->second.second;
  }
}

// `error` is "path: error: holds ...".
FileReport Collector::Unread(const std::string& error) {
  constexpr std::string_view kErrorMark = ": error: ";
  const size_t mark = error.rfind(kErrorMark);
  const std::string reason = "not checked, since it " + error.substr(mark + kErrorMark.size());
  FileReport file;
  file.path = error.substr(0, mark);
  file.target = kUnknownTarget;
  report_.notes.push_back(fmt::format("{}: note: {}", file.path, reason));
  AddUnchecked(file, reason);
  return file;
}

void Collector::AddUnchecked(FileReport& file, std::string reason) const {
  if (options_.RulesToVerify().Has(Rule::kUnchecked))
    file.findings.push_back(UncheckedFile(file.path, std::move(reason)));
}

void Collector::AddAbsentTargets(FileReport& file, const std::set<std::string>& present, std::string_view subject) {
  for (std::string_view rest = options_.read.mcpu; !rest.empty();) {
    const std::string_view wanted = TakeUntil(rest, ',');
    if (std::ranges::any_of(present, [&](const std::string& id) { return SelectsTarget(wanted, id); })) continue;
    AddUnchecked(file, fmt::format("{} for {}, which --mcpu names", subject, wanted));
    has_absent_target_ = true;
  }
}

}  // namespace wavecnt::inline driver
