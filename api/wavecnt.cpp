#include "api/wavecnt.h"

#include "api/pricing.h"
#include "verifier/fix/optimize.h"

namespace wavecnt {

absl::StatusOr<FileReport> VerifyBuffer(Buffer input, const InputOptions& options, Rules rules) {
  return AsStatus(input.path, [&] {
    Program program = ReadProgram(Decode(input), options.read);
    const std::vector<uint32_t> functions = program.FunctionsMatching(options.kernels.value_or("*"));
    std::vector<Finding> findings = Verify(program, functions, rules);
    PriceFindings(program, findings);
    return MakeFileReport(program, functions, findings);
  });
}

absl::StatusOr<FixReport> FixBuffer(Buffer input, const InputOptions& options, Rules rules) {
  return AsStatus(input.path, [&] {
    Program program = ReadProgram(Decode(input), options.read);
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
    const SourceFile& file = fixed.program.sources.files.front();
    report.bytes = EncodeSource(file.text, file.encoding);
    report.edits = fixed.edits;
    report.remaining = MakeFileReport(fixed.program, RequireFunctions(fixed.program, options), fixed.remaining);
    report.refusals = fixed.refusals;
    return report;
  });
}

}  // namespace wavecnt
