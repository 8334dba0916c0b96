#include "driver/fix_buffer.h"

#include <fmt/core.h>

#include "analysis/load.h"
#include "driver/disassemble_buffer.h"
#include "driver/launch_check.h"
#include "driver/pricing.h"
#include "driver/repair_faults.h"
#include "driver/triton_cache.h"
#include "kernel/binary/containers.h"
#include "kernel/text/listing_reader.h"
#include "kernel/text/text_parts.h"
#include "verifier/analyses.h"
#include "verifier/fix/optimize.h"

namespace wavecnt::inline driver {
namespace {

void RepairProgram(const Program& program, const std::vector<uint32_t>& functions, const Options& options,
                   FixReport& report) {
  const FixOptions with_tuning = {options.read, options.kernels.value_or("*"), options.RulesToFix()};
  const FixOptions fix = {with_tuning.read, with_tuning.kernels, with_tuning.rules & kDefaultFixRules};
  const Constraints constraints(program);
  RepairedFaults repaired = RepairFaults(Draft(program, constraints, fix.read), fix, options);
  Draft& draft = repaired.draft;
  if (!kDefaultFixRules.HasAll(with_tuning.rules.rules)) {
    const std::shared_ptr<ProgramAnalyses> untuned = draft.analyses();
    report.gain = Optimize(draft, with_tuning, SimulatedCycles);
    if (const std::optional<Rule> obstacle = report.gain->obstacle)
      repaired.notes.push_back(fmt::format("nothing is optimised while a finding of {} remains", RuleName(*obstacle)));
    if (draft.analyses() != untuned) repaired.remaining = FaultsOfDraft(draft, fix);
    std::string gain = GainIfPlain(*draft.analyses(), RequireFunctions(draft.program(), options), with_tuning.rules);
    if (!gain.empty()) repaired.notes.push_back(std::move(gain));
  }
  const Fixed fixed = Finish(draft, std::move(repaired.remaining));
  report.bytes = EncodeSource(fixed.file.text, fixed.file.encoding);
  report.edits = fixed.edits;
  report.remaining = MakeFileReport(program, functions, fixed.remaining);
  report.new_places = fixed.new_places;
  report.refusals = fixed.refusals;
  std::ranges::move(repaired.refusals, std::back_inserter(report.refusals));
  std::ranges::move(repaired.notes, std::back_inserter(report.remaining.notes));
}

}  // namespace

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
    options.read.is_to_run = true;
    const Program program = ReadProgram(file, options.read);
    if (program.sources->format == Sources::Format::kListing)
      throw InputError(input.path, 0, "is a disassembly listing; fix-waits repairs text that assembles");
    const std::vector<uint32_t> functions = RequireFunctions(program, options);
    LaunchCheck launch(options.read.launch.arguments);
    launch.Add(program, functions);
    launch.Finish();
    std::vector<std::string> shape_notes = CheckSearchedShape(program, functions);
    RepairProgram(program, functions, options, report);
    std::ranges::move(shape_notes, std::back_inserter(report.remaining.notes));
    report.exit = ExitFor({report.remaining}, Severity::kWarning);
    return report;
  });
}

}  // namespace wavecnt::inline driver
