#include "driver/verify_inputs.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <mutex>

#include "driver/cache/verdict_cache.h"
#include "driver/collector.h"
#include "driver/text_members.h"
#include "driver/verify_member.h"
#include "reports/baseline.h"
#include "support/in_order.h"

namespace wavecnt::inline driver {
namespace {

constexpr size_t kMostFindingsHeld = 20'000;

// Why a file that was found in a directory is passed over, such as a broken link. Empty if it is to be read.
std::string_view ReasonNotRead(const std::string& path, const absl::StatusOr<Buffer>& buffer) {
  if (std::error_code ignored; !buffer.ok())
    return std::filesystem::exists(path, ignored) ? "" : "is a link to nothing";
  return WhyItIsNoCode(path, buffer->bytes.view());
}

// What the inputs of one job share.
struct VerifyJob {
  const Options& options;
  Masked masked;
  Workers workers{options.threads};
  LaunchCheck launch{options.read.launch.arguments};
  FruitlessTrials fruitless = {};
  std::optional<VerdictCache> cache = {};
};

InputOutcome VerifyOne(const VerifyInput& input, VerifyJob& job, const std::function<void(double)>& progress) {
  const absl::StatusOr<Buffer> buffer = input.bytes ? Buffer{input.path, *input.bytes} : LoadBuffer(input.path);
  if (const std::string_view reason = input.directory.empty() ? "" : ReasonNotRead(input.path, buffer); !reason.empty())
    return {{absl::UnimplementedError(InputError(input.path, 0, reason).what())}, {}};
  if (!buffer.ok()) return {{buffer.status()}, {}};
  InputOutcome outcome;
  std::mutex mutex;
  std::map<Member::Order, absl::StatusOr<FileReport>> ordered;
  const auto add = [&](const Member& member, absl::StatusOr<MemberVerdict> verdict) {
    progress(member.share);
    if (verdict.ok()) job.launch.Add(verdict->fits);
    const std::scoped_lock lock(mutex);
    outcome.target_ids.insert(member.target_id);
    outcome.is_container = outcome.is_container || !member.name.empty();
    outcome.has_instructions = outcome.has_instructions || !verdict.ok() || verdict->has_functions;
    outcome.has_bitcode = outcome.has_bitcode || member.is_beside_bitcode;
    verdict.ok() ? ordered.emplace(member.order, std::move(verdict->report))
                 : ordered.emplace(member.order, verdict.status());
  };
  const auto recall = [&](Member& member, const MemberCode& code) {
    member.cache_key = job.cache->KeyOf(buffer->path, member, code);
    std::optional<MemberVerdict> verdict = job.cache->Find(member.cache_key);
    if (!verdict) return false;
    add(member, *std::move(verdict));
    return true;
  };
  const auto verify = [&](const Member& member, absl::StatusOr<std::vector<Program>> read) {
    const auto check = [&] { return VerifyMember(member, *read, job.options, job.masked, job.workers, job.fruitless); };
    absl::StatusOr<MemberVerdict> verdict = read.ok() ? AsStatus(buffer->path, check) : read.status();
    if (verdict.ok() && !member.cache_key.empty()) job.cache->Store(member.cache_key, *verdict);
    add(member, std::move(verdict));
  };
  ReadOptions to_run = job.options.read;
  to_run.is_to_run = true;
  const absl::StatusOr<size_t> members = AsStatus(buffer->path, [&] {
    return ForEachMember(*buffer, to_run, job.workers, verify, job.cache ? recall : MemberRecall());
  });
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
  VerifyJob job = {options, masked};
  if (!options.cache.empty()) job.cache.emplace(options, masked);
  job.workers.ForEach(inputs.size(), [&](size_t index) {
    const auto advance = [&](double share) {
      if (progress) progress(index, share);
    };
    outcomes.Run(index, [&] { return VerifyOne(inputs[index], job, advance); }, CountFindings);
  });
  if (std::string error = job.launch.ErrorOfOffsets(); !error.empty()) collector.AddError(std::move(error));
  VerifyReport report = collector.Finish();
  if (std::optional<std::string> note = job.cache ? job.cache->Failure() : std::nullopt)
    report.notes.push_back(*std::move(note));
  return report;
}

std::string NothingToCheck(const std::string& directory) {
  return InputError(directory, 0,
                    "holds no assembly file (.s, .S, .asm, .amdgcn or .isa), listing or binary with code to check")
      .what();
}

}  // namespace wavecnt::inline driver
