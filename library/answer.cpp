#include "answer.h"

#include <fmt/format.h>

#include <array>

#include "driver/diff_buffers.h"
#include "driver/disassemble_buffer.h"
#include "driver/find_inputs.h"
#include "driver/fix_buffer.h"
#include "driver/run/run_job.h"
#include "driver/simulate_buffer.h"
#include "driver/simulate_path.h"
#include "driver/verify_inputs.h"
#include "kernel/wording.h"
#include "reports/finding_text.h"

namespace wavecnt::inline library {
namespace {

using nlohmann::json;

std::string OnePerLine(const std::vector<std::string>& lines) { return fmt::format("{}", fmt::join(lines, "\n")); }

void AddBriefFindings(const FileReport& file, json& list) {
  for (const ReportedFinding& finding : file.findings) {
    json edits = json::array();
    for (const TextEdit& edit : finding.edits) {
      edits.push_back({{"line", edit.begin.line},
                       {"column", edit.begin.column},
                       {"end_line", edit.end.line},
                       {"end_column", edit.end.column},
                       {"text", edit.text}});
    }
    list.push_back({{"rule", RuleName(finding.rule)},
                    {"severity", SeverityName(finding.severity)},
                    {"function", finding.function},
                    {"line", finding.place.line},
                    {"address", finding.place.address.value_or(0)},
                    {"producer_line", finding.producer ? finding.producer->line : 0},
                    {"message", FullMessage(finding)},
                    {"fix", finding.fix},
                    {"hazard", finding.hazard},
                    {"evidence", EvidenceName(finding.evidence)},
                    {"path", finding.place.path},
                    {"column", finding.place.column},
                    {"edits", std::move(edits)}});
    if (finding.margin_cycles) list.back()["margin_cycles"] = *finding.margin_cycles;
  }
}

json FullFindings(const std::vector<FileReport>& files, const std::vector<std::string>& errors) {
  return json::parse(RenderFindings({"json"}, files, errors));
}

Answer AnswerVerify(const Request& request, const Options& given) {
  Options options = given;
  std::vector<std::string> errors;
  std::vector<VerifyInput> inputs;
  if (const std::optional<std::string> path = request.PathOf(0)) {
    for (const FoundInput& found : FindInputs({*path}, errors)) inputs.push_back({found.path, {}, found.directory});
  } else {
    const Buffer buffer = request.Input(0);
    options.read.launch.stored = buffer.stored;
    inputs.push_back({buffer.path, buffer.bytes});
  }
  const VerifyReport report = ValueOf(VerifyInputs(inputs, options));
  errors.insert(errors.end(), report.errors.begin(), report.errors.end());
  Answer answer = {errors.empty() ? report.exit : Exit::kBadInput, OnePerLine(errors), report.notes,
                   RenderFindings(options.Style(), report.files, errors)};
  if (request.is_brief()) {
    for (const FileReport& file : report.files) AddBriefFindings(file, answer.result["findings"]);
  } else {
    answer.result = FullFindings(report.files, errors);
  }
  return answer;
}

// Unlike the report's own, these are placed in the repaired text.
json BriefRemaining(const FixReport& report) {
  json remaining = json::array();
  AddBriefFindings(report.remaining, remaining);
  for (size_t index = 0; index < remaining.size(); ++index) {
    const NewPlace& place = report.new_places[index];
    remaining[index].update({{"line", place.line},
                             {"producer_line", place.producer_line},
                             {"address", place.address},
                             {"edits", json::array()}});
  }
  return remaining;
}

Answer AnswerFix(const Request& request, const Options& options) {
  FixReport report = ValueOf(FixBuffer(request.Input(0), options));
  json result = {{"inserted", report.edits.inserted},
                 {"changed", report.edits.changed},
                 {"removed", report.edits.removed},
                 {"refusals", report.refusals}};
  result["remaining"] = request.is_brief() ? BriefRemaining(report)
                                           : FullFindings({report.remaining}, {}).at("files").at(0).at("findings");
  if (const std::optional<Gain>& gain = report.gain)
    result["cycles"] = {{"name", "cycles"}, {"before", gain->before.full()}, {"after", gain->after.full()}};
  return {report.exit, OnePerLine(report.refusals), report.remaining.notes, std::move(report.bytes), std::move(result)};
}

json BriefKernel(const KernelReport& kernel) {
  json stalls = json::array();
  for (const auto& [cause, cycles] : kernel.stalls) stalls.push_back(json::array({cause, cycles}));
  return {{"name", kernel.name},
          {"target", kernel.target},
          {"cycles", kernel.cycles},
          {"instructions", kernel.instructions},
          {"stalls", std::move(stalls)},
          {"microseconds", kernel.launch ? kernel.launch->microseconds : 0},
          {"bottleneck", kernel.bottleneck}};
}

Answer AnswerSimulate(const Request& request, const Options& options) {
  const std::optional<std::string> path = request.PathOf(0);
  const SimulationStyle style = {
      .format = options.format, .all_lines = options.all_lines, .is_summary = options.is_summary};
  const SimulateReport report =
      ValueOf(path ? SimulatePath(*path, options) : SimulateBuffer(request.Input(0), options));
  Answer answer = {ExitFor(report.kernels), "", report.notes, ValueOf(RenderSimulation(report, nullptr, style))};
  for (const KernelReport& kernel : report.kernels) {
    if (!kernel.failure.empty()) answer.notes.push_back(kernel.failure);
  }
  if (request.is_brief()) {
    for (const KernelReport& kernel : report.kernels) answer.result["kernels"].push_back(BriefKernel(kernel));
  } else {
    answer.result =
        json::parse(ValueOf(RenderSimulation(report, nullptr, {.format = "json", .is_summary = options.is_summary})));
  }
  return answer;
}

Answer AnswerRun(const Request& request, const Options& options) {
  std::vector<FileReport> reports;
  std::vector<std::string> notes;
  const std::vector<PlannedRun> plans = ValueOf(PlanRuns(request.Input(0), options));
  for (const PlannedRun& plan : plans) {
    reports.push_back(ValueOf(RunPlanned(plan)).report);
    notes.insert(notes.end(), reports.back().notes.begin(), reports.back().notes.end());
    if (!plan.saves.empty()) notes.push_back(plan.report.kernel + " has buffers to save, which only the program does");
  }
  Answer answer = {ExitForRuns(reports), "", std::move(notes), RenderFindings(options.Style(), reports, {}),
                   FullFindings(reports, {})};
  if (!request.is_brief()) return answer;
  json brief = {{"run", answer.result.at("files").at(0).at("run")}};
  for (const FileReport& report : reports) AddBriefFindings(report, brief["findings"]);
  answer.result = std::move(brief);
  return answer;
}

Answer AnswerDiff(const Request& request, const Options& options) {
  const SimulationStyle style = {options.format, options.all_lines};
  const Buffer before = request.Input(0);
  const DiffReport report = ValueOf(DiffBuffers(before, request.Input(1), options));
  Answer answer = {ExitFor(report), "", report.notes, RenderDiff(report, style)};
  answer.notes.insert(answer.notes.end(), report.failures.begin(), report.failures.end());
  if (!request.is_brief()) {
    answer.result = json::parse(DiffJson(report));
    return answer;
  }
  answer.result["verdict"] = Verdict(report);
  for (const FunctionDiff& function : report.functions) {
    if (function.has_other_results()) answer.result["different_results"].push_back(Demangled(function.name));
    AddBriefFindings(function.new_findings, answer.result["new_findings"]);
    AddBriefFindings(function.cured_findings, answer.result["cured_findings"]);
  }
  return answer;
}

Answer AnswerDisassemble(const Request& request, const Options& options) {
  const Buffer input = request.Input(0);
  return {.text = ValueOf(AsStatus(input.path, [&] { return DisassembleBuffer(input, options); }))};
}

struct LibraryCommand {
  std::string_view name;
  Job job;
  size_t inputs;
  Answer (*answer)(const Request&, const Options&);
};

constexpr std::array<LibraryCommand, 6> kLibraryCommands = {{{"verify", Job::kVerify, 1, AnswerVerify},
                                                             {"fix", Job::kFix, 1, AnswerFix},
                                                             {"simulate", Job::kSimulate, 1, AnswerSimulate},
                                                             {"run", Job::kRun, 1, AnswerRun},
                                                             {"diff", Job::kDiff, 2, AnswerDiff},
                                                             {"disassemble", Job::kDisassemble, 1, AnswerDisassemble}}};

Answer Describe() {
  constexpr auto kTypeNames =
      std::to_array<std::string_view>({"flag", "integer", "number", "text", "choice", "sizes", "names", "path", "paths",
                                       "settings", "arguments", "buffers", "macros", "file"});
  static_assert(kTypeNames.size() == Index(OptionType::kFile) + 1);
  Answer answer;
  answer.result["version"] = WAVECNT_VERSION;
  for (const LibraryCommand& command : kLibraryCommands) {
    json& options = answer.result["commands"][std::string(command.name)];
    for (const OptionRow& row : OptionTable()) {
      if (!row.jobs.Has(command.job)) continue;
      options[std::string(row.name)] = {
          {"type", kTypeNames[Index(row.type)]}, {"flag", row.Flag()}, {"form", row.form}, {"help", row.help}};
    }
  }
  return answer;
}

}  // namespace

Answer AnswerTo(const Request& request) {
  const std::string name = request.command();
  if (name == "describe") return Describe();
  for (const LibraryCommand& command : kLibraryCommands) {
    if (command.name != name) continue;
    if (request.CountInputs() != command.inputs)
      throw StatementError(fmt::format("{} takes {}", name, command.inputs == 1 ? "one input" : "two inputs"));
    return command.answer(request, request.OptionsFor(command.job));
  }
  throw StatementError(fmt::format("no command is named '{}'", name));
}

}  // namespace wavecnt::inline library
