#include "driver/verify_member.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/arguments.h"
#include "driver/find_faults.h"
#include "driver/pricing.h"
#include "kernel/metadata.h"
#include "kernel/wording.h"
#include "verifier/analyses.h"

namespace wavecnt::inline driver {
namespace {

void NoteIdleArguments(const Program& program, FileReport& report) {
  if (report.lds.accesses == 0 || program.link->launch.arguments.empty()) return;
  std::vector<KernelMetadata> kernels = ReadKernelMetadata(program);
  kernels.emplace_back();  // An argument that is given by its offset needs no metadata.
  for (const ArgumentSetting& setting : program.link->launch.arguments) {
    ArgumentBytes ignored;
    if (std::ranges::all_of(kernels, [&](const KernelMetadata& kernel) {
          return PlaceArguments({setting}, &kernel, ignored).has_value();
        }))
      report.notes.push_back(
          fmt::format("no kernel here has an argument '{}' in its metadata; give --arg its byte offset", setting.name));
  }
}

FileReport VerifyProgram(const Program& program, const Options& options, Masked masked, Workers& workers,
                         FruitlessTrials& fruitless) {
  const std::vector<uint32_t> functions = FunctionsMatching(program, options.kernels.value_or("*"));
  LdsCoverage lds;
  ProgramAnalyses analyses(program);
  std::vector<Finding> findings =
      FindFaults(analyses, functions, options.RulesToVerify(), workers, masked, &lds, &fruitless);
  std::string gain = GainIfPlain(analyses, functions, options.RulesToVerify(), &findings);
  PriceFindings(program, findings);
  FileReport report = MakeFileReport(program, functions, findings);
  report.lds = lds;
  std::ranges::move(CheckSearchedShape(program, functions), std::back_inserter(report.notes));
  NoteIdleArguments(program, report);
  if (!gain.empty()) report.notes.push_back(std::move(gain));
  return report;
}

}  // namespace

MemberVerdict VerifyMember(const Member& member, std::span<const Program> programs, const Options& options,
                           Masked masked, Workers& workers, FruitlessTrials& fruitless) {
  LaunchCheck launch(options.read.launch.arguments);
  for (const Program& program : programs)
    launch.Add(program, FunctionsMatching(program, options.kernels.value_or("*")));
  FileReport report = VerifyProgram(programs.front(), options, masked, workers, fruitless);
  report.object = member.name;
  for (const Program& program : programs.subspan(1)) {
    FileReport more = VerifyProgram(program, options, masked, workers, fruitless);
    report.functions += more.functions;
    report.instructions += more.instructions;
    report.unreached += more.unreached;
    report.lds += more.lds;
    for (const auto& [hazard, count] : more.disputed) report.disputed[hazard] += count;
    std::ranges::move(more.findings, std::back_inserter(report.findings));
    for (std::string& note : more.notes) {
      if (std::ranges::count(report.notes, note) == 0) report.notes.push_back(std::move(note));
    }
  }
  return {std::move(report), launch.fits(), !programs.front().functions.empty()};
}

}  // namespace wavecnt::inline driver
