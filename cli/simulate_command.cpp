#include <fmt/core.h>

#include "cli/commands.h"
#include "cli/output.h"
#include "traces/render.h"

namespace wavecnt {
namespace {

absl::Status LoadIfGiven(const std::string& path, std::optional<Buffer>& buffer) {
  if (path.empty()) return absl::OkStatus();
  absl::StatusOr<Buffer> loaded = LoadBuffer(path);
  if (loaded.ok()) buffer = *loaded;
  return loaded.status();
}

absl::StatusOr<SimulateReport> SimulateFile(const std::string& path, const CommonFlags& common,
                                            const SimulateRequest& request) {
  absl::StatusOr<Buffer> input = LoadBuffer(path);
  if (!input.ok()) return input.status();
  return SimulateBuffer(*std::move(input), common.input, request);
}

Exit ExitFor(const std::vector<KernelReport>& kernels, std::optional<int64_t> max_cycles) {
  bool fault = false;
  bool unchecked = false;
  for (const KernelReport& kernel : kernels) {
    const bool too_slow = max_cycles && kernel.cycles > *max_cycles;
    if (too_slow)
      Say(fmt::format("{}: error: {} takes {} cycles, more than --max-cycles {}", kernel.path, kernel.name,
                      kernel.cycles, *max_cycles));
    fault = fault || too_slow || !kernel.stale.empty() || !kernel.stopped.empty();
    unchecked = unchecked || kernel.met_unchecked;
  }
  return fault ? Exit::kFault : unchecked ? Exit::kUnchecked : Exit::kClean;
}

}  // namespace

Exit RunSimulate(const CommonFlags& common, const SimulateFlags& flags) {
  SimulateRequest request = {
      .options = flags.options, .model = {}, .replay = {}, .log_issues = !flags.issue_log.empty()};
  if (!Succeeded(LoadIfGiven(flags.model, request.model)) || !Succeeded(LoadIfGiven(flags.replay, request.replay)))
    return Exit::kBadInput;
  const absl::StatusOr<SimulateReport> report = SimulateFile(flags.path, common, request);
  if (!Succeeded(report.status())) return Exit::kBadInput;
  for (const std::string& note : report->notes) Say(fmt::format("{}: note: {}", flags.path, note));

  std::vector<Comparison> comparisons;
  if (!flags.compare.empty()) {
    request.log_issues = false;
    const absl::StatusOr<SimulateReport> other = SimulateFile(flags.compare, common, request);
    if (!Succeeded(other.status())) return Exit::kBadInput;
    comparisons = Compare(report->kernels, other->kernels);
    if (comparisons.empty()) {
      Say(fmt::format("{}: error: has no kernel with a name that {} has", flags.compare, flags.path));
      return Exit::kBadInput;
    }
    for (const KernelReport& kernel : other->kernels) {
      if (!kernel.stale.empty() || !kernel.stopped.empty()) {
        Say(fmt::format("{}: warning: {} reads a stale register or does not end; simulate it to see where",
                        flags.compare, kernel.name));
      }
    }
  }
  const std::string text = common.format == "json" ? SimulationJson(report->kernels, comparisons)
                                                   : SimulationText(report->kernels, comparisons, flags.all_lines);
  if (!flags.issue_log.empty() && !Succeeded(WriteOutput(flags.issue_log, report->issue_log))) return Exit::kBadInput;
  if (!Succeeded(WriteOutput(common.output, text))) return Exit::kBadInput;
  return ExitFor(report->kernels, flags.max_cycles);
}

}  // namespace wavecnt
