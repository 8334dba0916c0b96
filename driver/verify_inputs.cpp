#include "driver/verify_inputs.h"

#include <fmt/format.h>
#include <algorithm>
#include <filesystem>
#include <map>
#include <mutex>
#include <set>
#include <tuple>
#include "driver/members.h"
#include "driver/pricing.h"
#include "kernel/binary/containers.h"
#include "kernel/binary/object_target.h"
#include "kernel/text/listing_reader.h"
#include "kernel/wording.h"
#include "reports/baseline.h"
#include "support/scan.h"
#include "verifier/verify.h"

namespace wavecnt {
namespace {

constexpr std::string_view kErrorMark = ": error: ";

// What was found in one input.
struct Outcome {
  std::vector<absl::StatusOr<FileReport>> results;
  std::set<std::string> target_ids;
  bool is_container = false;
  bool has_instructions = false;
  bool has_bitcode = false;
};

FileReport VerifyProgram(const Program& program, const Options& options, Masked masked, Workers& workers) {
  const std::vector<uint32_t> functions = FunctionsMatching(program, options.kernels.value_or("*"));
  std::vector<Finding> findings = Verify(program, functions, options.RulesToVerify(), workers, masked);
  PriceFindings(program, findings);
  return MakeFileReport(program, functions, findings);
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

Outcome VerifyOne(const VerifyInput& input, const Options& options, Masked masked, Workers& workers,
                  const std::function<void(double)>& progress) {
  const absl::StatusOr<Buffer> buffer = input.bytes ? Buffer{input.path, *input.bytes} : LoadBuffer(input.path);
  if (const std::string_view reason = input.directory.empty() ? "" : ReasonNotRead(input.path, buffer); !reason.empty())
    return {{absl::UnimplementedError(InputError(input.path, 0, reason).what())}, {}};
  if (!buffer.ok()) return {{buffer.status()}, {}};
  Outcome outcome;
  std::mutex mutex;
  std::map<Member::Order, absl::StatusOr<FileReport>> ordered;
  const auto verify = [&](const Member& member, absl::StatusOr<std::vector<Program>> read) {
    absl::StatusOr<FileReport> result =
        read.ok() ? AsStatus(buffer->path, [&] { return VerifyMember(member, *read, options, masked, workers); })
                  : read.status();
    progress(member.share);
    const std::scoped_lock lock(mutex);
    outcome.target_ids.insert(member.target_id);
    outcome.is_container = outcome.is_container || !member.name.empty();
    outcome.has_instructions = outcome.has_instructions || !read.ok() || !read->front().functions.empty();
    outcome.has_bitcode = outcome.has_bitcode || member.is_beside_bitcode;
    ordered.emplace(member.order, std::move(result));
  };
  const absl::StatusOr<size_t> members =
      AsStatus(buffer->path, [&] { return ForEachMember(*buffer, options.read, workers, verify); });
  for (auto& [order, result] : ordered) outcome.results.push_back(std::move(result));
  if (!members.ok()) outcome.results.emplace_back(members.status());
  return outcome;
}

// Puts the outcomes in order, and makes sure that whatever was not read is not passed as clean.
class Collector {
 public:
  Collector(const Options& options, VerifyReport& report) : options_(options), report_(report) {}

  // Returns whether it is an input for a GPU, as a binary in a directory need not be.
  bool Add(const VerifyInput& input, Outcome& outcome) {
    const size_t first = report_.files.size();
    const size_t errors = report_.errors.size();
    for (absl::StatusOr<FileReport>& result : outcome.results) {
      const bool is_in_directory = !input.directory.empty();
      if (result.ok()) {
        report_.files.push_back(*std::move(result));
      } else if (absl::IsFailedPrecondition(result.status()) ||
                 (is_in_directory && absl::IsUnimplemented(result.status()))) {
        AddUnread(std::string(result.status().message()));
      } else if (!is_in_directory || !absl::IsNotFound(result.status())) {
        report_.errors.emplace_back(result.status().message());
      }
    }
    if (report_.files.size() == first) return report_.errors.size() > errors;
    FileReport& last = report_.files.back();
    if (!last.is_binary) {
      has_text_ = has_text_ || last.functions > 0;
      return true;
    }
    all_targets_.insert(outcome.target_ids.begin(), outcome.target_ids.end());
    last_binary_ = report_.files.size() - 1;
    if (outcome.has_bitcode) {
      last.notes.emplace_back("it also holds GPU code as bitcode, which is not checked");
      AddUnchecked(last, "some of its GPU code is bitcode; check what it is linked into");
    }
    // A library often has objects with no kernel in them.
    if (!input.directory.empty()) return true;
    if (!outcome.has_instructions) AddUnchecked(last, "it holds no instructions");
    if (outcome.is_container) AddAbsentTargets(last, outcome.target_ids, "it holds no code");
    return true;
  }

  void Finish() {
    if (last_binary_ && !has_text_ && !has_absent_target_)
      AddAbsentTargets(report_.files[*last_binary_], all_targets_, "no input holds code");
  }

 private:
  void AddUnchecked(FileReport& file, std::string reason) const {
    if (options_.RulesToVerify().Has(Rule::kUnchecked))
      file.findings.push_back(UncheckedFile(file.path, std::move(reason)));
  }

  // `error` is "path: error: holds ...".
  void AddUnread(const std::string& error) {
    FileReport& file = report_.files.emplace_back();
    const size_t mark = error.rfind(kErrorMark);
    const std::string reason = "not checked, since it " + error.substr(mark + kErrorMark.size());
    file.path = error.substr(0, mark);
    file.target = kUnknownTarget;
    report_.notes.push_back(fmt::format("{}: note: {}", file.path, reason));
    AddUnchecked(file, reason);
  }

  void AddAbsentTargets(FileReport& file, const std::set<std::string>& present, std::string_view subject) {
    for (std::string_view rest = options_.read.mcpu; !rest.empty();) {
      const std::string_view wanted = TakeUntil(rest, ',');
      if (std::ranges::any_of(present, [&](const std::string& id) { return SelectsTarget(wanted, id); })) continue;
      AddUnchecked(file, fmt::format("{} for {}, which --mcpu names", subject, wanted));
      has_absent_target_ = true;
    }
  }

  const Options& options_;
  VerifyReport& report_;
  std::set<std::string> all_targets_;
  std::optional<size_t> last_binary_;
  bool has_text_ = false;
  bool has_absent_target_ = false;
};

void Collect(std::span<const VerifyInput> inputs, std::vector<Outcome> outcomes, const Options& options,
             VerifyReport& report) {
  Collector collector(options, report);
  bool directory_has_code = false;
  for (size_t index = 0; index < inputs.size(); ++index) {
    const std::string& directory = inputs[index].directory;
    directory_has_code = collector.Add(inputs[index], outcomes[index]) || directory_has_code;
    if (index + 1 < inputs.size() && inputs[index + 1].directory == directory) continue;
    if (!std::exchange(directory_has_code, false)) report.errors.push_back(NothingToCheck(directory));
  }
  collector.Finish();
  const bool selects_nothing =
      std::ranges::all_of(report.files, [](const FileReport& file) { return file.functions == 0; });
  if (options.kernels && !report.files.empty() && selects_nothing)
    report.errors.emplace_back(NoFunction(inputs.size() == 1 ? inputs.front().path : "wavecnt", options).what());
}

// A cost for each iteration of a loop ranks above any that is paid once.
void SortByCost(std::vector<ReportedFinding>& findings) {
  std::ranges::stable_sort(findings, std::greater<>(), [](const ReportedFinding& finding) {
    const Cost cost = finding.cost.value_or(Cost());
    return std::tuple(finding.severity, cost.per_iteration && cost.cycles > 0, cost.cycles);
  });
}

}  // namespace

absl::StatusOr<VerifyReport> VerifyInputs(std::span<const VerifyInput> inputs, const Options& options,
                                          const ProgressListener& progress) {
  absl::StatusOr<Baseline> baseline =
      options.baseline ? AsStatus(options.baseline->path, [&] { return Baseline(Decode(*options.baseline)); })
                       : Baseline();
  if (!baseline.ok()) return baseline.status();
  std::vector<Outcome> outcomes(inputs.size());
  const bool records = !options.new_baseline.empty();
  const Masked masked = records || baseline->lists_every_producer() ? Masked::kAll
                        : options.baseline                          ? Masked::kAtOtherInstructions
                                                                    : Masked::kNone;
  Workers workers(options.threads);
  workers.ForEach(inputs.size(), [&](size_t index) {
    outcomes[index] = VerifyOne(inputs[index], options, masked, workers, [&](double share) {
      if (progress) progress(index, share);
    });
  });
  VerifyReport report;
  Collect(inputs, std::move(outcomes), options, report);
  // A run that could not read all its inputs would forget their findings.
  if (records && report.errors.empty()) report.new_baseline = BaselineJson(options.new_baseline, report.files);
  baseline->Apply(report.files);
  for (FileReport& file : report.files) {
    for (const std::string& note : file.notes) report.notes.push_back(fmt::format("{}: note: {}", file.path, note));
    if (options.sorts_by_cost) SortByCost(file.findings);
  }
  report.exit = !report.errors.empty() ? Exit::kBadInput
                : records              ? Exit::kClean
                                       : ExitFor(report.files, options.fail_on);
  return report;
}

std::string NothingToCheck(const std::string& directory) {
  return InputError(directory, 0,
                    "holds no assembly file (.s, .S, .asm, .amdgcn or .isa), listing or binary with code to check")
      .what();
}

}  // namespace wavecnt
