#include "driver/run/run_job.h"

#include <fmt/format.h>

#include "driver/hand_offs/find_hand_off_faults.h"
#include "driver/run/fault_findings.h"
#include "driver/run/made_up_data.h"
#include "emulator/run_kernel.h"
#include "verifier/margins/margins.h"
#include "verifier/validity/validity_checks.h"

namespace wavecnt::inline driver {
namespace {

// What ends a run early is always told.
constexpr Rules kStoppingRules = {Rule::kUnchecked, Rule::kDeadlock, Rule::kInstructionLimit};

std::vector<std::string> LaunchWords(const PlannedRun& plan) {
  const ExecutionReport& report = plan.report;
  std::vector<std::string> words = {"--kernel",         plan.program->functions[plan.function].name,
                                    "--grid",           fmt::format("{}", fmt::join(report.grid, ",")),
                                    "--workgroup-size", fmt::format("{}", fmt::join(report.shape, ","))};
  const auto add = [&](const char* flag, std::string value) { words.insert(words.end(), {flag, std::move(value)}); };
  if (report.dynamic_lds_bytes > 0) add("--lds", std::to_string(report.dynamic_lds_bytes));
  for (const ArgumentSetting& setting : plan.options.run.arguments) add("--arg", ArgumentOptionText(setting));
  for (const GivenBuffer& buffer : plan.arguments.buffers) {
    const BufferSetting& setting = buffer.setting;
    add("--buffer", setting.name + "=" + (setting.array ? setting.name + ".npy" : setting.source));
  }
  for (const GivenBuffer& buffer : plan.made_up_buffers)
    add("--buffer", buffer.setting.name + "=" + buffer.setting.source);
  if (report.seed) add("--seed", std::to_string(*report.seed));
  if (plan.options.run.worst_case) words.emplace_back("--worst-case");
  if (const std::optional<uint64_t>& most = plan.options.max_workgroup_instructions)
    add("--max-instructions", std::to_string(*most));
  return words;
}

bool IsFaultShown(const PlannedRun& plan, const RunOutcome& outcome, const RunFault& fault) {
  if (!outcome.is_finished && kStoppingRules.Has(fault.rule)) return true;
  return plan.options.RulesToRun().Has(fault.rule) &&
         !plan.program->annotation(fault.instruction).ignored.rules.Has(fault.rule);
}

FileReport ReportOfRun(const PlannedRun& plan, const RunRequest& request, RunOutcome outcome) {
  for (const Finding& f : FaultsHiddenFromRuns(*plan.program, plan.program->functions[plan.function]))
    outcome.faults.push_back({f.rule, f.instruction, f.producer, f.registers, f.message, f.producer_note});
  if (!outcome.is_finished)
    std::ranges::move(FindUnservedPolls(*plan.program, plan.program->functions[plan.function]),
                      std::back_inserter(outcome.faults));
  std::ranges::stable_sort(outcome.faults, {}, &RunFault::instruction);
  std::erase_if(outcome.faults, [&](const RunFault& fault) { return !IsFaultShown(plan, outcome, fault); });
  std::vector<Finding> findings;
  findings.reserve(outcome.faults.size());
  const std::vector<std::string> launch = LaunchWords(plan);
  for (const RunFault& fault : outcome.faults) {
    findings.push_back(FindingOfFault(*plan.program, plan.function, fault, plan.report.grid));
    findings.back().shown_by = {launch, fault.workgroup};
  }
  ProgramAnalyses analyses(*plan.program);
  AddMargins(analyses, findings, plan.function);
  FileReport report = MakeFileReport(*plan.program, {plan.function}, findings);
  ExecutionReport& run = report.run.emplace(plan.report);
  run.is_finished = outcome.is_finished;
  run.workgroups = outcome.workgroups;
  run.instructions = outcome.instructions;
  if (outcome.inexact.Has(Inexactness::kTranscendental)) run.inexact.emplace_back("transcendental");
  if (outcome.inexact.Has(Inexactness::kSumOrder)) run.inexact.emplace_back("sum-order");
  if (outcome.inexact.Has(Inexactness::kStochastic)) run.inexact.emplace_back("stochastic");
  for (const Corruption& corruption : outcome.corruptions) {
    const BoundBuffer& buffer = request.launch.buffers[corruption.buffer];
    run.corruptions.push_back({buffer.name, corruption.bytes, corruption.first_byte, buffer.bytes.size()});
  }
  return report;
}

// The kernel runs on a copy of an array that is read-only, which another array's writes would not reach.
void RefuseSharedReadOnlyArrays(const std::vector<GivenBuffer>& buffers) {
  for (const GivenBuffer& copied : buffers) {
    for (const GivenBuffer& written : buffers) {
      const std::optional<CallerArray>& a = copied.setting.array;
      const std::optional<CallerArray>& b = written.setting.array;
      if (!a || !b || a->is_writable || !b->is_writable || a->bytes.empty() || b->bytes.empty()) continue;
      if (std::less()(a->bytes.data(), &b->bytes.back() + 1) && std::less()(b->bytes.data(), &a->bytes.back() + 1)) {
        throw StatementError(
            fmt::format("the array for {} is read-only, and shares memory with that for {}, which is not",
                        copied.setting.name, written.setting.name));
      }
    }
  }
}

void RefuseWritesToReadOnlyArrays(const std::vector<GivenBuffer>& given, const std::vector<BufferData>& buffers) {
  for (size_t index = 0; index < given.size(); ++index) {
    const std::optional<CallerArray>& array = given[index].setting.array;
    if (array && !array->is_writable && !std::ranges::equal(array->bytes, buffers[index].owned)) {
      throw StatementError(fmt::format("the kernel writes to the array for {}, which is read-only; give a writable one",
                                       given[index].setting.name));
    }
  }
}

}  // namespace

absl::StatusOr<CompletedRun> RunPlanned(const PlannedRun& plan, const RunListener& on_progress) {
  return AsStatus(plan.program->path(), [&] {
    const Options& options = plan.options;
    const std::vector<GivenBuffer>& given = plan.arguments.buffers;
    RefuseSharedReadOnlyArrays(given);
    CompletedRun completed;
    completed.buffers.reserve(given.size());
    RunRequest request;
    BufferLoader loader(options.max_memory);
    for (const GivenBuffer& buffer : given) {
      BufferData& data = completed.buffers.emplace_back(LoadGivenBuffer(buffer, loader));
      request.launch.buffers.push_back({buffer.pointer.key, buffer.pointer.offset, data.bytes()});
    }
    std::map<uint32_t, MadeUpData> kinds;
    for (const GivenBuffer& buffer : plan.made_up_buffers)
      kinds[buffer.pointer.offset] = ParseMadeUpSource(buffer.setting.source).value_or(MadeUpData::kFloats);
    if (!kinds.empty()) request.launch.made_up = MemoryOf(std::move(kinds));
    request.launch.shape = plan.report.shape;
    request.launch.grid = plan.report.grid;
    request.launch.dynamic_lds_bytes = plan.report.dynamic_lds_bytes;
    request.launch.arguments = plan.arguments.bytes;
    request.launch.positive_words = plan.arguments.positive_words;
    request.timing = options.run.worst_case ? RunTiming::kWorst
                     : options.run.seed     ? RunTiming::kSeeded
                                            : RunTiming::kPlain;
    request.seed = options.run.seed.value_or(0);
    request.rules = options.RulesToRun().rules | kStoppingRules;
    request.max_instructions = options.max_workgroup_instructions.value_or(request.max_instructions);
    request.threads = options.threads;
    request.on_progress = [&](const RunProgress& progress) {
      if (on_progress) on_progress(progress.workgroups_done, progress.workgroups, progress.instructions);
    };
    RunOutcome outcome = RunKernel(*plan.program, plan.program->functions[plan.function], request);
    RefuseWritesToReadOnlyArrays(given, completed.buffers);
    completed.report = ReportOfRun(plan, request, std::move(outcome));
    return completed;
  });
}

Exit ExitForRuns(const std::vector<FileReport>& reports) {
  const Exit exit = ExitFor(reports, Severity::kError);
  const auto is_unfinished = [](const FileReport& report) { return report.run && !report.run->is_finished; };
  return exit == Exit::kClean && std::ranges::any_of(reports, is_unfinished) ? Exit::kUnchecked : exit;
}

}  // namespace wavecnt::inline driver
