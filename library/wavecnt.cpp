#include "wavecnt/wavecnt.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "driver/diff_buffers.h"
#include "driver/disassemble_buffer.h"
#include "driver/fix_buffer.h"
#include "driver/simulate_buffer.h"
#include "driver/verify_inputs.h"
#include "job.h"
#include "reports/finding_text.h"

namespace wavecnt::v1::revision2 {
namespace {

// The bytes are the caller's, and are not kept past the call.
Buffer BufferOf(std::string_view code, const std::string& name) { return {name, Bytes(nullptr, code)}; }

std::string Lines(const std::vector<std::string>& lines) { return fmt::format("{}", fmt::join(lines, "\n")); }

void AddFindings(const FileReport& file, std::vector<Finding>& findings) {
  for (const ReportedFinding& finding : file.findings) {
    findings.push_back({std::string(RuleName(finding.rule)), std::string(SeverityName(finding.severity)),
                        finding.function, finding.place.line, finding.place.address.value_or(0),
                        finding.producer ? finding.producer->line : 0, FullMessage(finding), finding.fix,
                        finding.hazard, std::string(EvidenceName(finding.evidence)), finding.place.path,
                        finding.place.column});
    for (const TextEdit& edit : finding.edits)
      findings.back().edits.push_back({edit.begin.line, edit.begin.column, edit.end.line, edit.end.column, edit.text});
  }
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

}  // namespace

Verified Verify(std::string_view code, const Options& options) {
  return Guarded(options, [&] {
    wavecnt::Options job = JobOf(options);
    job.fail_on = FailingSeverityNamed(options.fail_on);
    CheckFormatOfFindings(options.format);
    const VerifyInput input = {options.name, BufferOf(code, options.name).bytes};
    const VerifyReport report = ValueOf(VerifyInputs({&input, 1}, job));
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
    FixReport report = ValueOf(FixBuffer(BufferOf(code, options.name), JobOf(options)));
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
      finding.edits.clear();
    }
    return fixed;
  });
}

Simulated Simulate(std::string_view code, const Options& options, const Launch& launch) {
  return Guarded(options, [&] {
    const SimulateReport report = ValueOf(SimulateBuffer(BufferOf(code, options.name), JobOf(options, launch)));
    Simulated simulated = {static_cast<Status>(ExitFor(report.kernels)),
                           "",
                           {},
                           ValueOf(RenderSimulation(report, {}, {options.format, options.all}))};
    for (const KernelReport& kernel : report.kernels) {
      simulated.kernels.push_back({kernel.name, kernel.target, kernel.cycles, kernel.instructions, kernel.stalls,
                                   kernel.launch ? kernel.launch->microseconds : 0, kernel.bottleneck});
    }
    return simulated;
  });
}

Diffed Diff(std::string_view before, std::string_view after, const Options& options, const Launch& launch) {
  return Guarded(options, [&] {
    const DiffReport report = ValueOf(
        DiffBuffers(BufferOf(before, options.name + " (old)"), BufferOf(after, options.name), JobOf(options, launch)));
    Diffed diffed = {static_cast<Status>(ExitFor(report)),
                     "",
                     Verdict(report),
                     {},
                     {},
                     RenderDiff(report, {options.format, options.all})};
    for (const FunctionDiff& function : report.functions) {
      AddFindings(function.new_findings, diffed.new_findings);
      AddFindings(function.cured_findings, diffed.cured_findings);
    }
    return diffed;
  });
}

Disassembled Disassemble(std::string_view code, const Options& options) {
  return Guarded(options, [&] {
    return Disassembled{Status::kClean, "", DisassembleBuffer(BufferOf(code, options.name), JobOf(options))};
  });
}

std::string_view Version() { return WAVECNT_VERSION; }

}  // namespace wavecnt::v1::revision2
