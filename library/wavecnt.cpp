#include "wavecnt/wavecnt.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include "driver/fix_buffer.h"
#include "driver/outcome.h"
#include "driver/simulate_buffer.h"
#include "driver/verify_inputs.h"
#include "reports/finding_text.h"
#include "reports/render_findings.h"
#include "reports/render_simulation.h"

namespace wavecnt::v1 {
namespace {

// The bytes are the caller's, and are not kept past the call.
Buffer BufferOf(std::string_view code, const Options& options) { return {options.name, Bytes(nullptr, code)}; }

wavecnt::Options JobOf(const Options& options) {
  wavecnt::Options job;
  job.read.mcpu = options.mcpu;
  job.read.mattr = options.mattr;
  job.read.include_directories = options.include_directories;
  for (const std::string& definition : options.definitions) {
    definition.starts_with("-D") ? job.read.macros.push_back(definition.substr(2))
                                 : job.read.definitions.push_back(definition);
  }
  if (!options.kernel.empty()) job.kernels = options.kernel;
  for (const std::string& name : options.enable) AddNamed(name, job.enabled);
  for (const std::string& name : options.disable) AddNamed(name, job.disabled);
  job.perf = options.perf;
  job.format = options.format;
  job.threads = options.threads;
  return job;
}

std::string Lines(const std::vector<std::string>& lines) { return fmt::format("{}", fmt::join(lines, "\n")); }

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

void AddLaunch(const Launch& launch, wavecnt::Options& job) {
  if (launch.waves < 0 || launch.waves > 64 || launch.workgroup_size < 0 || launch.workgroup_size > 1024) {
    throw StatementError("a launch has at most 64 waves on a SIMD, and 1024 threads in a workgroup");
  }
  if (launch.waves > 0) job.run.waves = launch.waves;
  if (launch.workgroup_size > 0) job.run.workgroup_size = launch.workgroup_size;
  for (const auto& [label, count] : launch.trips) {
    if (count == 0) throw StatementError("the trip count of " + label + " must be 1 or more");
    job.run.trips.push_back({label, count});
  }
  for (const auto& [name, value] : launch.arguments) job.run.arguments.push_back({name, value});
  if (!launch.model.empty()) job.model = Buffer{"<model>", launch.model};
}

}  // namespace

Verified Verify(std::string_view code, const Options& options) {
  return Guarded(options, [&] {
    wavecnt::Options job = JobOf(options);
    job.fail_on = FailingSeverityNamed(options.fail_on);
    if (options.format != "text" && options.format != "json" && options.format != "sarif") {
      throw StatementError("the format of findings is text, json or sarif");
    }
    const VerifyInput input = {options.name, BufferOf(code, options).bytes};
    const VerifyReport report = Require(VerifyInputs({&input, 1}, job));
    Verified verified = {static_cast<Status>(report.exit),
                         Lines(report.errors),
                         {},
                         RenderFindings(job.Style(), report.files, report.errors)};
    for (const FileReport& file : report.files) AddFindings(file, verified.findings);
    return verified;
  });
}

Fixed Fix(std::string_view code, const Options& options) {
  return Guarded(options, [&] {
    FixReport report = Require(FixBuffer(BufferOf(code, options), JobOf(options)));
    Fixed fixed = {static_cast<Status>(report.exit),
                   Lines(report.refusals),
                   std::move(report.bytes),
                   report.edits.inserted,
                   report.edits.changed,
                   report.edits.removed,
                   {}};

    AddFindings(report.remaining, fixed.remaining);
    for (size_t index = 0; index < fixed.remaining.size(); ++index) {
      Finding& finding = fixed.remaining[index];
      finding.line = report.new_places[index].line;
      finding.producer_line = report.new_places[index].producer_line;
      finding.address = report.new_places[index].address;
    }
    return fixed;
  });
}

Simulated Simulate(std::string_view code, const Options& options, const Launch& launch) {
  return Guarded(options, [&] {
    wavecnt::Options job = JobOf(options);
    AddLaunch(launch, job);
    const SimulateReport report = Require(SimulateBuffer(BufferOf(code, options), std::move(job)));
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
