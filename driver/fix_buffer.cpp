#include "driver/fix_buffer.h"

#include "analysis/load.h"
#include "driver/disassemble_buffer.h"
#include "driver/launch_check.h"
#include "driver/pricing.h"
#include "driver/triton_cache.h"
#include "kernel/binary/containers.h"
#include "kernel/text/listing_reader.h"
#include "kernel/text/text_parts.h"
#include "verifier/analyses.h"
#include "verifier/fix/optimize.h"

namespace wavecnt::inline driver {

absl::StatusOr<FixReport> FixBuffer(const Buffer& input, Options options) {
  return AsStatus(input.path, [&] {
    FixReport report;
    options.read = WithStoredLaunch(input, options.read);
    if (IsBinary(input.bytes.view())) {
      report.disassembly = DisassembleBuffer(input, options);
      options.read.mcpu.clear();  // It has chosen the code object, which names its own target.
    }
    const SourceFile file =
        report.disassembly.empty() ? Decode(input) : SourceFile{input.path + " (disassembled)", report.disassembly};
    if (!IsListing(file.text) && !SplitText(file).empty())
      throw InputError(input.path, 0,
                       "is a log, or several assembly files in one; fix-waits repairs each in a file of its own");
    const Program program = ReadProgram(file, options.read);
    if (program.sources->format == Sources::Format::kListing)
      throw InputError(input.path, 0, "is a disassembly listing; fix-waits repairs text that assembles");
    const std::vector<uint32_t> functions = RequireFunctions(program, options);
    LaunchCheck launch(options.read.launch.arguments);
    launch.Add(program, functions);
    launch.Finish();
    std::vector<std::string> shape_notes = CheckSearchedShape(program, functions);
    const FixOptions fix_options = {options.read, options.kernels.value_or("*"), options.RulesToFix()};
    Fixed fixed;
    std::string gain_if_plain;
    if (kDefaultFixRules.HasAll(fix_options.rules.rules)) {
      fixed = FixWaits(program, fix_options);
    } else {
      Optimized optimized = Optimize(program, fix_options, SimulatedCycles);
      fixed = std::move(optimized.fixed);
      report.gain = optimized.gain;
      ProgramAnalyses& result = *optimized.analyses;
      gain_if_plain = GainIfPlain(result, RequireFunctions(result.program(), options), fix_options.rules);
    }
    report.bytes = EncodeSource(fixed.file.text, fixed.file.encoding);
    report.edits = fixed.edits;
    report.remaining = MakeFileReport(program, functions, fixed.remaining);
    if (!gain_if_plain.empty()) report.remaining.notes.push_back(std::move(gain_if_plain));
    report.new_places = fixed.new_places;
    report.refusals = fixed.refusals;
    std::ranges::move(shape_notes, std::back_inserter(report.remaining.notes));
    report.exit = ExitFor({report.remaining}, Severity::kWarning);
    return report;
  });
}

}  // namespace wavecnt::inline driver
