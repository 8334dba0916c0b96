#include "wavecnt/wavecnt.h"

#include "driver/outcome.h"
#include "driver/simulate_buffer.h"
#include "driver/wavecnt.h"
#include "reports/render_findings.h"
#include "reports/render_simulation.h"

namespace wavecnt::v1 {
namespace {

// The bytes are the caller's, and are not kept past the call.
Buffer BufferOf(std::string_view code, const Options& options) { return {options.name, Bytes(nullptr, code)}; }

InputOptions InputOf(const Options& options) {
  return {{options.mcpu, options.mattr, options.include_directories, options.definitions, {}},
          options.kernel.empty() ? std::nullopt : std::optional(options.kernel)};
}

Rules RulesNamed(const std::vector<std::string>& names) {
  Rules rules;
  for (const std::string& name : names) {
    const std::optional<Rule> rule = FindRule(name);
    if (!rule) throw StatementError("no rule is named '" + name + "'");
    rules.Add(*rule);
  }
  return rules;
}

Rules RulesOf(const Options& options, Rules defaults) {
  return ((options.perf ? kAllRules : defaults) | RulesNamed(options.enable)) - RulesNamed(options.disable);
}

void AddFindings(const FileReport& file, std::vector<Finding>& findings) {
  for (const ReportedFinding& finding : file.findings) {
    findings.push_back({std::string(RuleName(finding.rule)), std::string(SeverityName(finding.severity)),
                        finding.function, finding.place.line, finding.place.address.value_or(0),
                        finding.producer ? finding.producer->line : 0, FullMessage(finding), finding.fix});
  }
}

template <typename Value>
Value Require(absl::StatusOr<Value> result) {
  if (!result.ok()) throw InputError(std::string(result.status().message()));
  return *std::move(result);
}

template <typename Work>
auto Guarded(const Options& options, const Work& work) {
  auto result = AsStatus(options.name, work);
  if (result.ok()) return *std::move(result);
  decltype(work()) failed;
  failed.status = Status::kBadInput;
  failed.error = std::string(result.status().message());
  return failed;
}

SimulateRequest RequestOf(const Launch& launch) {
  if (launch.waves < 0 || launch.waves > 64 || launch.workgroup_size < 0 || launch.workgroup_size > 1024) {
    throw StatementError("a launch has at most 64 waves on a SIMD, and 1024 threads in a workgroup");
  }
  SimulateRequest request;
  if (launch.waves > 0) request.options.waves = launch.waves;
  if (launch.workgroup_size > 0) request.options.workgroup_size = launch.workgroup_size;
  for (const auto& [label, count] : launch.trips) {
    if (count == 0) throw StatementError("the trip count of " + label + " must be 1 or more");
    request.options.trips.push_back({label, count});
  }
  for (const auto& [name, value] : launch.arguments) request.options.arguments.push_back({name, value});
  if (!launch.model.empty()) request.model = Buffer{"<model>", launch.model};
  return request;
}

}  // namespace

Verified Verify(std::string_view code, const Options& options) {
  return Guarded(options, [&] {
    const std::optional<Severity> fail_on = FindFailingSeverity(options.fail_on);
    if (!fail_on) throw StatementError("fail_on is error, warning or perf");
    if (options.format != "text" && options.format != "json" && options.format != "sarif") {
      throw StatementError("the format of findings is text, json or sarif");
    }
    Workers workers(options.threads);
    Verified verified;
    std::vector<FileReport> files;
    std::vector<std::string> errors;
    for (absl::StatusOr<FileReport>& result :
         VerifyBuffer(BufferOf(code, options), InputOf(options),
                      RulesOf(options, fail_on == Severity::kPerf ? kAllRules : kDefaultRules), workers)) {
      if (result.ok()) {
        AddFindings(files.emplace_back(*std::move(result)), verified.findings);
      } else {
        verified.error += (errors.empty() ? "" : "\n") + std::string(result.status().message());
        errors.emplace_back(result.status().message());
      }
    }
    if (errors.empty() && !options.kernel.empty() && SelectsNothing(files))
      throw NoFunction(options.name, InputOf(options));
    verified.status = errors.empty() ? static_cast<Status>(ExitFor(files, *fail_on)) : Status::kBadInput;
    verified.report = RenderFindings(options.format, files, errors, false);
    return verified;
  });
}

Fixed Fix(std::string_view code, const Options& options) {
  return Guarded(options, [&] {
    FixReport report =
        Require(FixBuffer(BufferOf(code, options), InputOf(options), RulesOf(options, kDefaultFixRules)));
    Fixed fixed = {static_cast<Status>(ExitFor({report.remaining}, Severity::kWarning)),
                   "",
                   std::move(report.bytes),
                   report.edits.inserted,
                   report.edits.changed,
                   report.edits.removed,
                   {}};
    for (const std::string& refusal : report.refusals) fixed.error += (fixed.error.empty() ? "" : "\n") + refusal;
    AddFindings(report.remaining, fixed.remaining);
    return fixed;
  });
}

Simulated Simulate(std::string_view code, const Options& options, const Launch& launch) {
  return Guarded(options, [&] {
    SimulateRequest request = RequestOf(launch);
    RequestFormat(options.format, request);
    const SimulateReport report =
        Require(SimulateBuffer(BufferOf(code, options), InputOf(options), std::move(request)));
    Simulated simulated = {
        static_cast<Status>(ExitFor(report.kernels)), "", {}, Require(RenderSimulation(report, {}, {options.format}))};
    for (const KernelReport& kernel : report.kernels) {
      simulated.kernels.push_back({kernel.name, kernel.target, kernel.cycles, kernel.instructions, kernel.stalls});
    }
    return simulated;
  });
}

std::string_view Version() { return WAVECNT_VERSION; }

}  // namespace wavecnt::v1
