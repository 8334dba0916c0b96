#include "driver/wavecnt.h"

#include <fmt/core.h>

#include <map>
#include <mutex>

#include "analysis/load.h"
#include "driver/members.h"
#include "driver/pricing.h"
#include "kernel/binary/containers.h"
#include "kernel/wording.h"
#include "support/printable.h"
#include "verifier/fix/optimize.h"

namespace wavecnt {
namespace {

FileReport VerifyProgram(Program& program, const InputOptions& options, Rules rules, Workers& workers) {
  const std::vector<uint32_t> functions = FunctionsMatching(program, options.kernels.value_or("*"));
  std::vector<Finding> findings = Verify(program, functions, rules, workers);
  PriceFindings(program, findings);
  return MakeFileReport(program, functions, findings);
}

// A code object gives a second program if its kernels differ in wave size.
FileReport VerifyMember(const Member& member, std::vector<Program>& programs, const InputOptions& options, Rules rules,
                        Workers& workers) {
  FileReport report = VerifyProgram(programs.front(), options, rules, workers);
  report.object = member.name;
  for (Program& program : std::span(programs).subspan(1)) {
    FileReport more = VerifyProgram(program, options, rules, workers);
    report.functions += more.functions;
    report.instructions += more.instructions;
    std::ranges::move(more.findings, std::back_inserter(report.findings));
  }
  return report;
}

}  // namespace

std::vector<absl::StatusOr<FileReport>> VerifyBuffer(const Buffer& input, const InputOptions& options, Rules rules,
                                                     Workers& workers, const ProgressListener& progress) {
  std::mutex mutex;
  std::map<Member::Order, absl::StatusOr<FileReport>> ordered;
  const auto verify = [&](const Member& member, absl::StatusOr<std::vector<Program>> read) {
    absl::StatusOr<FileReport> result =
        read.ok() ? AsStatus(input.path, [&] { return VerifyMember(member, *read, options, rules, workers); })
                  : read.status();
    if (progress) progress(member.share);
    const std::scoped_lock lock(mutex);
    ordered.emplace(member.order, std::move(result));
  };
  const absl::StatusOr<size_t> members =
      AsStatus(input.path, [&] { return ForEachMember(input, options.read, workers, verify); });
  std::vector<absl::StatusOr<FileReport>> results;
  results.reserve(ordered.size());
  for (auto& [order, result] : ordered) results.push_back(std::move(result));
  if (!members.ok()) results.emplace_back(members.status());
  return results;
}

absl::StatusOr<std::string> ListFunctions(const Buffer& input, const InputOptions& options) {
  return AsStatus(input.path, [&] {
    std::string list;
    const auto add = [&](const Member& /*member*/, absl::StatusOr<std::vector<Program>> read) {
      if (!read.ok()) throw InputError(std::string(read.status().message()));
      for (const Program& program : *read) {
        for (const uint32_t index : FunctionsMatching(program, options.kernels.value_or("*"))) {
          const Function& function = program.functions[index];
          list += fmt::format("{:<9} {:<8} {:>7}  {}\n", program.target.gpu->name,
                              function.callable ? "callable" : "kernel", CountInstructions(program, {index}),
                              Printable(Demangled(function.name)));
        }
      }
    };
    Workers alone(1);
    ForEachMember(input, options.read, alone, add);
    if (list.empty()) throw NoFunction(input.path, options);
    return list;
  });
}

absl::StatusOr<FixReport> FixBuffer(const Buffer& input, const InputOptions& options, Rules rules) {
  return AsStatus(input.path, [&] {
    if (IsBinary(input.bytes.view())) throw InputError(input.path, 0, "is a binary; fix-waits repairs assembly text");
    Program program = ReadProgram(Decode(input), options.read);
    if (program.sources->format == Sources::Format::kListing)
      throw InputError(input.path, 0, "is a disassembly listing; fix-waits repairs text that assembles");
    RequireFunctions(program, options);
    const FixOptions fix_options = {options.read, options.kernels.value_or("*"), rules};
    FixReport report;
    Fixed fixed;
    if (kDefaultFixRules.HasAll(rules)) {
      fixed = FixWaits(std::move(program), fix_options);
    } else {
      Optimized optimized = Optimize(std::move(program), fix_options, SimulatedCycles);
      fixed = std::move(optimized.fixed);
      report.cycles = {optimized.cycles_before, optimized.cycles_after};
    }
    const SourceFile& file = fixed.program.sources->files.front();
    report.bytes = EncodeSource(file.text, file.encoding);
    report.edits = fixed.edits;
    report.remaining = MakeFileReport(fixed.program, RequireFunctions(fixed.program, options), fixed.remaining);
    report.refusals = fixed.refusals;
    return report;
  });
}

}  // namespace wavecnt
